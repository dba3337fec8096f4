// Lays out the values that a pass keeps in its memory across barriers.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>

namespace llvm {
class Instruction;
}

namespace heddle::compiler {

// For each value, a bit for each barrier that it crosses.
using SavedValues = llvm::MapVector<llvm::Instruction*, llvm::BitVector>;

// Returns each one's offset, past `memorySize`, which grows. A phi shares its place with its inputs
// unless they cross the same barrier, so a region that only hands a sum on need not touch it.
llvm::DenseMap<llvm::Instruction*, std::uint64_t> placeSavedValues(const SavedValues& values,
                                                                   std::uint64_t& memorySize);

}  // namespace heddle::compiler
