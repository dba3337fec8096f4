// The values by which the compiler guesses what is fast on a family of processors. No result
// depends on them. Each architecture's folder has the tables, with the reason for each value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::compiler {

// In cycles, for one vector register.
struct Cost {
  double work;  // The reciprocal of the throughput.
  double latency;
};

struct Tuning {
  // What instructions cost.
  double scalarWork;
  double vectorWork;
  double floatLatency;
  double loadLatency;
  Cost compare;
  Cost multiply;
  Cost divideByConstant;
  Cost divide;
  Cost floatDivide;
  Cost mathFunction;
  double loopOverhead;
  // How many instructions can wait for their operands.
  double schedulerEntries;
  // How many independent operations on integer vectors it takes to keep a core busy.
  unsigned operationsInFlight;

  // What scattered accesses cost, in cycles.
  double gatherPerLane;
  double gatherLatency;
  double bufferGatherLatency;
  double scatterPerLane;
  double rowPerLane;
  double farRowPerLane;
  double coalescedLoad;
  double coalescedFetchPerLane;
  double pageJump;

  // The caches and their prefetchers. Sizes are in bytes.
  std::uint64_t minLastCacheSize;
  std::uint64_t maxLastCacheSizePerCore;
  // From this stride on, the processor does not fetch ahead by itself.
  std::int64_t farStride;
  // How many misses can be under way at once.
  unsigned linesInFlight;
  // Whether a tile that is fetched after a barrier goes to the first cache, and not the second.
  bool fetchesTilesToFirstCache;
  std::size_t minPrefetchBurst;
  // The widest store that is passed on to a short load of any part of it.
  unsigned storeForwardingBytes;
  // How many lanes must be addresses of stores before they are read from memory.
  std::size_t minLaneAddresses;

  // The planner's margins.
  std::uint64_t maxVectorizedPrivateSize;
  std::uint64_t maxInterleavedPrivateSize;
  // The share of the cycles that a choice must come down to, to replace the obvious one.
  double otherDimensionShare;
  double scalarShare;
  double cheapInterleavingShare;
  double costlyInterleavingShare;
  // The factor by which the cost model may overrate vectors.
  double maxModelError;
  // Arithmetic that is this long, and gains this much by each lane, is never tried as scalar code.
  unsigned minLongArithmeticSize;
  double safeSpeedUpPerLane;

  // When an optional optimization pays. Sizes count IR instructions.
  std::size_t maxIfConvertedSize;
  // The most permutes that may replace one gather, in general code and in a variant.
  unsigned maxTablePermutes;
  unsigned maxHotTablePermutes;
  unsigned minDistributedTripCount;
  std::size_t minDistributedSize;
  double minDistributionSpeedUp;
  double cyclesHiddenByOrderedWork;
  unsigned searchBatch;
  std::size_t minComputedTestSize;
};

}  // namespace heddle::compiler
