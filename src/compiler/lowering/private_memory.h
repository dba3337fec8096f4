#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Moves the variables of `item` from the stack to the memory of its pass, which has `slots`
// work-items, and returns the bytes that they take there.
//
// An array is interleaved, element by element, with those of the other slots, so that lanes which
// use one index touch one vector. One whose address escapes stays in one piece for each slot.
std::uint64_t placePrivateVariables(llvm::Function& item, unsigned slots);

}  // namespace heddle::compiler
