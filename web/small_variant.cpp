// Replaces core/pipeline/extensions.cpp in the small variant, so that the linker removes the extensions' code.
#include "pipeline/extensions.h"
#include "support/error.h"

namespace whittle {

const Extensions& getExtensions() {
  throw Error(ErrorCode::Internal,
              "the job needs DWARF support or a feature lowering, but was started in the engine's small variant");
}

}  // namespace whittle
