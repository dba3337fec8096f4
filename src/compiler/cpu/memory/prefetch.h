// prefetching: the processor foresees only accesses that move through a page in order, at an even
// pace. A GPU kernel often jumps or pauses: a grid-stride loop, the tiles of a matrix, a
// transposition, a barrier.
//
// A prefetch cannot fault and changes no value, so its address may be any guess. The arithmetic
// that leads to it must not trap, which is why steps that hold a division are left alone.
#pragma once

#include "compiler/cpu/memory/streaming.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// Asks ahead for what such an access will need in a later iteration, pass or group.
unsigned insertPrefetches(AddressMotion& motion, const Streams& streams, const Tuning& tuning);

// prefetch-spreading: deals a burst of them out over the rest of their block, since few misses can
// be on their way at once. They only move later, so their addresses are ready.
unsigned spreadPrefetches(llvm::Function& function, const Tuning& tuning);

}  // namespace heddle::compiler
