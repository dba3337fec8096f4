#include "compiler/cpu/target/x86/families.h"

namespace heddle::compiler {

Tuning zenTuning() {
  return {
      // A core starts four scalar or two vector operations in a cycle. The other costs are rounded
      // from the vendors' tables, to rank choices and not to predict times.
      .scalarWork = 0.25,
      .vectorWork = 0.5,
      .floatLatency = 4,
      .loadLatency = 6,
      .compare = {1, 3},
      .multiply = {1, 10},
      // A few multiplications and shifts, or a round trip through doubles.
      .divideByConstant = {3, 14},
      .divide = {10, 40},
      .floatDivide = {11, 18},
      .mathFunction = {20, 20},
      .loopOverhead = 1.5,
      .schedulerEntries = 60,
      // Zen 5 has four units that take two cycles.
      .operationsInFlight = 8,

      .gatherPerLane = 1.2,
      // A gather waits for its slowest lane, which in a buffer is seldom in the first cache.
      .gatherLatency = 30,
      .bufferGatherLatency = 110,
      .scatterPerLane = 2,
      // One load brings a lane four neighbouring elements.
      .rowPerLane = 0.3,
      // Lanes that are whole rows of a matrix apart compete for the same few sets of the cache.
      .farRowPerLane = 2.5,
      // A shift and a truncation for each element, and a load and its shuffles for each fetch.
      .coalescedLoad = 2,
      .coalescedFetchPerLane = 3,
      // A miss in the first TLB and in the first cache.
      .pageJump = 20,

      // A virtual machine may report no cache, or all that its host shares among many more cores.
      .minLastCacheSize = 32 << 20,
      .maxLastCacheSizePerCore = 4 << 20,
      // The prefetcher keeps within a page, which holds too few such strides to learn from.
      .farStride = 1024,
      .linesInFlight = 32,
      // The work on the current tile needs the first cache.
      .fetchesTilesToFirstCache = false,
      // Fewer prefetches in a row find enough free miss buffers.
      .minPrefetchBurst = 8,
      // Intel's cores cannot pass the upper half of a 64-byte store on, and code may run there.
      .storeForwardingBytes = 32,
      // A store whose address comes late is overtaken by loads that must then be redone. With this
      // many, that costs a Zen 4 ten times the work itself.
      .minLaneAddresses = 8,

      // Past this, a copy for each lane outgrows the second cache, and one for each vector the
      // first.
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
      // By the model, plain arithmetic gains 0.5 for each lane.
      .safeSpeedUpPerLane = 0.375,

      // About as much as a test of the mask and its mispredictions cost.
      .maxIfConvertedSize = 10,
      // Eight still beat a gather, but their code is worth its build time only in a variant.
      .maxTablePermutes = 2,
      .maxHotTablePermutes = 8,
      // A shorter loop leaves most lanes idle, and less work does not repay the buffers.
      .minDistributedTripCount = 8,
      .minDistributedSize = 10,
      .minDistributionSpeedUp = 1.5,
      .cyclesHiddenByOrderedWork = 2,
      // Each batch costs a mispredicted branch, but a search wastes what lies past its end.
      .searchBatch = 16,
      // A shorter test that reads nothing is likely about the induction variable, and predictable.
      .minComputedTestSize = 16,
  };
}

Tuning intelTuning(Level level) {
  Tuning tuning = zenTuning();
  // Three units take a cycle each, and one of them closes while 512-bit instructions run.
  tuning.operationsInFlight = level == Level::Avx512 ? 2 : 3;
  // Measured: these cores still gain by it, though the current tile needs that cache too.
  tuning.fetchesTilesToFirstCache = true;
  return tuning;
}

}  // namespace heddle::compiler
