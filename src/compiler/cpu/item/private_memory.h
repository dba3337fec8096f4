#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizations;

// Moves the variables of `item` from the stack to the memory of its packet, which has `slots`
// work-items. They are placed from the offset `start` on. Returns the offset at which they end.
//
// private-interleaving: stores the copies of a private array as a structure of arrays, so that
// lanes which use the same index access one contiguous vector.
//
//   a[i] is memory[slot][i]   ->   a[i] is memory[i][slot]
//
// This is safe if no pointer into the array escapes or may point to another object, and all of them
// are used only by aligned loads and stores or in comparisons with each other. Every use can then
// be rewritten. Any other variable stays contiguous for each work-item.
std::uint64_t placePrivateVariables(llvm::Function& item, unsigned slots, std::uint64_t start,
                                    Optimizations& optimizations);

}  // namespace heddle::compiler
