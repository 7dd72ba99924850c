// The module being optimized, and the job state that every module pass receives.
#pragma once

#include "context/progress.h"
#include "context/remark_log.h"
#include "wasm/module.h"

namespace whittle {

struct ModuleContext {
  wasm::Module& module;
  const Policy& policy;
  RemarkLog& remarks;
  Progress& progress;
};

}  // namespace whittle
