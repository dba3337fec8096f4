// The parameters of the compiler's heuristics for a family of processors. They affect only speed,
// never a kernel's results. tuning.cpp has the reason for each value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::compiler {

// The cost in cycles of an operation on one vector register.
struct Cost {
  double work;  // This is the reciprocal throughput.
  double latency;
};

struct Tuning {
  // These are the costs of instructions, in cycles.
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
  // The core's scheduler holds this many instructions that wait for their operands.
  double schedulerEntries;
  // It takes this many independent operations on integer vectors to keep a core busy.
  unsigned operationsInFlight;

  // These are the costs of scattered accesses, in cycles.
  double gatherPerLane;
  double gatherLatency;
  double bufferGatherLatency;
  double scatterPerLane;
  double rowPerLane;
  double farRowPerLane;
  double coalescedLoad;
  double coalescedFetchPerLane;
  double pageJump;

  // These describe the caches and their prefetchers. Sizes are in bytes.
  std::uint64_t minLastCacheSize;
  std::uint64_t maxLastCacheSizePerCore;
  // The hardware prefetcher does not follow strides of this size or more.
  std::int64_t farStride;
  // This many cache misses can be outstanding at once.
  unsigned linesInFlight;
  // Whether a tile that is prefetched after a barrier goes to the L1 cache rather than to L2.
  bool fetchesTilesToFirstCache;
  // A block with at least this many prefetches has them spread among its other instructions.
  std::size_t minPrefetchBurst;
  // This is the widest store that is forwarded to a narrow load of any of its bytes.
  unsigned storeForwardingBytes;
  // Once this many lanes of a vector feed store addresses, they are read from a copy in memory
  // rather than extracted.
  std::size_t minLaneAddresses;

  // These are the planner's thresholds.
  std::uint64_t maxVectorizedPrivateSize;
  std::uint64_t maxInterleavedPrivateSize;
  // An alternative replaces the default choice only if it takes at most this share of its cycles.
  double otherDimensionShare;
  double scalarShare;
  double cheapInterleavingShare;
  double costlyInterleavingShare;
  // The cost model may overrate vector code by up to this factor.
  double maxModelError;
  // A kernel with this many instructions and this speed-up per lane is never timed as scalar code.
  unsigned minLongArithmeticSize;
  double safeSpeedUpPerLane;
  // That holds only if at most this share of its work is on slices (see CostModel::shareOnSlices).
  double maxShareOnSlices;
  // When vectors are compared with scalar code, the work on slices counts this much more.
  double slicePenalty;

  // These thresholds decide when an optional optimization pays. Sizes count IR instructions.
  std::size_t maxIfConvertedSize;
  // At most this many permutes may replace one gather, in general code and in a hot variant.
  unsigned maxTablePermutes;
  unsigned maxHotTablePermutes;
  unsigned minDistributedTripCount;
  std::size_t minDistributedSize;
  double minDistributionSpeedUp;
  double cyclesHiddenByOrderedWork;
  unsigned searchBatch;
  std::size_t minComputedTestSize;
};

// It was measured on AMD's Zen cores. Other families change the values in which they differ.
Tuning usualTuning();

}  // namespace heddle::compiler
