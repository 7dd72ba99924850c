// Switch recovery: finds the blocks whose only purpose is to be a `br_table` target. The code after such a block
// becomes a case of the `switch`, which saves a jump, a label and a level of nesting.
//
//   block (block (block (br_table 0 1 2 x)) A br 1) B end    =>    b:{switch(x){case 0:A;break b;case 1:B;break b;…}}
#pragma once

#include <vector>

#include "wasm/code.h"

namespace whittle::translate {

/// Returns, per instruction, `kNone` or, for a case block, the number of non-case blocks between it and its table.
std::vector<u32> findCases(const wasm::Code& code);

}  // namespace whittle::translate
