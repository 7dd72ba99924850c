// NaN payload preservation. A JavaScript number does not preserve the bits of a NaN, so a loaded or constant float that
// may be stored unchanged, or with only its sign changed, gets an integer shadow value that holds its bits.
//
//   (f32.store B (f32.load A))  =>  (i32.store B (i32.load A))
#pragma once

#include "wasm/module.h"

namespace whittle::translate {

void preserveFloatBits(wasm::Module& module);

}  // namespace whittle::translate
