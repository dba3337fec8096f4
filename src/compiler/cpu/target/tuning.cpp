#include "compiler/cpu/target/tuning.h"

namespace heddle::compiler {

Tuning usualTuning() {
  return {
      // A core issues four scalar or two vector operations per cycle. The other costs are rounded
      // from the vendors' tables, since they only rank choices and do not predict times.
      .scalarWork = 0.25,
      .vectorWork = 0.5,
      .floatLatency = 4,
      .loadLatency = 6,
      .compare = {1, 3},
      .multiply = {1, 10},
      // Division takes a few multiplications and shifts if the divisor is constant, and otherwise a
      // round trip through doubles.
      .divideByConstant = {3, 14},
      .divide = {10, 40},
      .floatDivide = {11, 18},
      .mathFunction = {20, 20},
      .loopOverhead = 1.5,
      .schedulerEntries = 60,
      // Zen 5 has four vector units with a latency of two cycles.
      .operationsInFlight = 8,

      .gatherPerLane = 1.2,
      // A gather waits for its slowest lane, which in a buffer seldom hits the L1 cache.
      .gatherLatency = 30,
      .bufferGatherLatency = 110,
      .scatterPerLane = 2,
      // One load gives a lane four adjacent elements.
      .rowPerLane = 0.3,
      // Lanes that are whole rows of a matrix apart compete for the same few cache sets.
      .farRowPerLane = 2.5,
      // Each element takes a shift and a truncation, and each fetch a load and its shuffles.
      .coalescedLoad = 2,
      .coalescedFetchPerLane = 3,
      // Such an access misses both the L1 TLB and the L1 cache.
      .pageJump = 20,

      // A virtual machine may report no cache at all, or the whole cache that its host shares among
      // many more cores.
      .minLastCacheSize = 32 << 20,
      .maxLastCacheSizePerCore = 4 << 20,
      // The prefetcher stays within a page, which holds too few such strides to learn from.
      .farStride = 1024,
      .linesInFlight = 32,
      // The work on the current tile needs the L1 cache.
      .fetchesTilesToFirstCache = false,
      // A shorter burst of prefetches finds enough free miss buffers.
      .minPrefetchBurst = 8,
      // Intel's cores cannot forward the upper half of a 64-byte store, and this code may run
      // there.
      .storeForwardingBytes = 32,
      // Loads overtake a store whose address comes late, and must then be replayed. With this many
      // lanes, that costs Zen 4 ten times as much as the work itself.
      .minLaneAddresses = 8,

      // Past these sizes, the copies of private memory outgrow the L2 cache when vectorized, and
      // the L1 cache when interleaved.
      .maxVectorizedPrivateSize = 32 << 10,
      .maxInterleavedPrivateSize = 2 << 10,
      // The model knows neither the data nor the caches, so the obvious choice wins a close call.
      .otherDimensionShare = 0.8,
      .scalarShare = 0.8,
      .cheapInterleavingShare = 0.96,
      .costlyInterleavingShare = 0.75,
      .maxModelError = 8,
      // A core overlaps consecutive packets of fewer instructions by itself.
      .minLongArithmeticSize = 200,
      // By the cost model, plain arithmetic has a speed-up of 0.5 per lane.
      .safeSpeedUpPerLane = 0.375,
      .maxShareOnSlices = 0.25,
      // Many slices at once overwhelm the prefetcher and compete for cache sets, while scalar code
      // often finds vectors along its one slice.
      .slicePenalty = 1,

      // This many instructions cost about as much as testing the mask and mispredicting the branch.
      .maxIfConvertedSize = 10,
      // Eight permutes still beat a gather, but are worth their build time only in a hot variant.
      .maxTablePermutes = 2,
      .maxHotTablePermutes = 8,
      // A shorter loop leaves most lanes idle, and less work does not repay the buffers.
      .minDistributedTripCount = 8,
      .minDistributedSize = 10,
      .minDistributionSpeedUp = 1.5,
      .cyclesHiddenByOrderedWork = 2,
      // Each batch costs a mispredicted branch, but a longer one wastes more work past the point
      // where the search ends.
      .searchBatch = 16,
      // A shorter test that loads nothing probably depends on the induction variable alone, and is
      // well predicted.
      .minComputedTestSize = 16,
  };
}

}  // namespace heddle::compiler
