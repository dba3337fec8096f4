// prefetching: inserts software prefetches. The hardware prefetcher predicts only accesses that
// move through a page in order and at an even pace. A GPU kernel often jumps or pauses, as in a
// grid-stride loop, a tiled matrix product, a transposition, or at a barrier.
//
//   for (i...; i += n) use(p[i]);   ->   for (i...; i += n) { use(p[i]); prefetch(&p[i + 4*n]); }
//
// A prefetch cannot fault and changes no value, so its address may be a guess. Computing the
// address must not trap, so accesses whose stride contains a division are left alone.
//
// It loses if the data is in the cache already.
#pragma once

#include "compiler/cpu/memory/streaming.h"
#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

// Prefetches what such an access will need in a later iteration, packet or group. Returns the
// number of prefetches.
unsigned insertPrefetches(AddressMotion& motion, const Streams& streams, const Tuning& tuning);

// prefetch-spreading: spreads a burst of prefetches over the rest of their block, since only a few
// cache misses can be in flight at once. They only move later, so their addresses are available.
// Returns the number of bursts.
unsigned spreadPrefetches(llvm::Function& function, const Tuning& tuning);

}  // namespace heddle::compiler
