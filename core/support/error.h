// The core's only exception type. It is exposed to JavaScript as `WhittleError`.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "support/integers.h"

namespace whittle {

/// Debug builds verify the IR after every pass, and compare cached analyses with recomputed ones.
#ifdef NDEBUG
inline constexpr bool kIsDebugBuild = false;
#else
inline constexpr bool kIsDebugBuild = true;
#endif

enum class ErrorCode : u8 {
  WrongFile,    ///< The input is not a fully linked module or component.
  Malformed,    ///< The input fails decoding.
  Invalid,      ///< The input fails validation.
  Unsupported,  ///< The input uses an unsupported proposal.
  Limit,        ///< The input exceeds a documented limit.
  Policy,       ///< The policy is invalid, or does not apply to this module.
  Target,       ///< The output would not load in a target engine.
  Usage,        ///< Another argument is invalid, such as a query or the facts to write.
  Internal,     ///< A bug in Whittle, detected before it could corrupt the output.
};

struct Error : std::exception {
  Error(ErrorCode code, std::string message, u32 offset = kNone, u32 function = kNone)
      : code(code), message(std::move(message)), offset(offset), function(function) {}

  const char* what() const noexcept override { return message.c_str(); }

  ErrorCode code;
  std::string message;
  u32 offset;               ///< Byte offset in the input, or `kNone`.
  u32 function;             ///< Function index in the input, or `kNone`.
  u32 instruction = kNone;  ///< Index of the failing instruction within `function`.
};

}  // namespace whittle
