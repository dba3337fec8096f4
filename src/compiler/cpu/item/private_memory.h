#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizations;

// Moves the variables of `item` from the stack to the memory of its pass, which has `slots`
// work-items, from the offset `start` on. Returns where they end.
//
// private-interleaving: an array is interleaved, element by element, with those of the other slots,
// so that lanes which use one index touch one vector. That is safe if all pointers into it are in
// sight, point nowhere else, and only serve aligned loads and stores or comparisons with each
// other. Any other variable stays in one piece for each slot.
std::uint64_t placePrivateVariables(llvm::Function& item, unsigned slots, std::uint64_t start,
                                    Optimizations& optimizations);

}  // namespace heddle::compiler
