#include "pipeline/extensions.h"

#include "lower/features/features.h"

namespace whittle {

const Extensions& getExtensions() {
  static constexpr Extensions kExtensions{dwarf::remapDebugInfo, lower::lowerFeatures};
  return kExtensions;
}

}  // namespace whittle
