// Limits on how much code a stage may make and how far an analysis may look. They keep build time
// proportional to the source, and are the same for every processor. Sizes count IR instructions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::compiler {

// A pair of limits. The variant of a hot kernel may use more than general code.
struct Budget {
  unsigned general;
  unsigned hot;

  constexpr unsigned operator()(bool isHot) const { return isHot ? hot : general; }
};

// LLVM's loop analyses take time cubic in the number of loops. In a function with more loops than
// this, no single one matters much.
inline constexpr std::size_t kMaxAnalyzedLoops = 160;
// Jump threading takes time quadratic in the number of blocks.
inline constexpr std::size_t kMaxThreadedBlocks = 1000;
// Inlining the functions of a recursive cycle into each other can take exponential space.
inline constexpr unsigned kMaxRecursionInliningSize = 10'000;

// A function is not inlined if it has at least `size` instructions, and if keeping the calls saves
// at least `saving` instructions in one kernel.
struct CallThresholds {
  std::size_t size;
  std::size_t saving;
};
// The thresholds are high because a call spills a packet's registers, and an array whose address is
// passed must stay in memory.
inline constexpr CallThresholds kCall{500, 2000};
inline constexpr CallThresholds kCallOverArrays{500, 8000};
inline constexpr CallThresholds kNoInlineCall{50, 50};
inline constexpr CallThresholds kNoInlineCallOverArrays{50, 2000};

// Unrolling may double a kernel's size, and add this much more.
inline constexpr Budget kUnrollingGrowth{2000, 12000};
// These limit the size of one unrolled loop. More is allowed if unrolling promotes an array to
// registers, or gives each of the loop's barriers a region of its own.
inline constexpr Budget kUnrolledSize{60, 400};
inline constexpr Budget kUnrolledSizeOverArray{600, 5000};
inline constexpr Budget kUnrolledSizeOverBarrier{60, 1200};
// The 80 rounds of SHA-1 are the longest loop that commonly gains.
inline constexpr unsigned kMaxUnrolledTripCount = 80;
// This covers the halving loop of a reduction, and not the loop over the tiles of a matrix.
inline constexpr unsigned kMaxUnrolledBarrierTripCount = 14;
// A loop that exits early wastes the unrolled copies past its exit. General code unrolls those over
// the dimensions of a range or a small vector.
inline constexpr Budget kMaxUnrolledSearchTripCount{4, 8};
// Each launch compares this many members of structs with those of a variant.
inline constexpr unsigned kMaxFixedMembers = 32;
inline constexpr unsigned kMaxUnrolledNesting = 4;
inline constexpr unsigned kMaxUnrolledRowSize = 400;
// On a GPU, an innermost loop is unrolled to this size, and at most so many times.
inline constexpr std::size_t kGpuUnrolledSize = 256;
inline constexpr std::size_t kMaxGpuUnrollCount = 8;
// A side of a branch in such a loop runs for all threads if it is no longer than this.
inline constexpr std::size_t kMaxGpuIfConvertedSize = 32;
// A memcpy or memset of more pieces than this is not expanded into straight-line code.
inline constexpr std::uint64_t kMaxUnrolledPieces = 32;

// Past this size, compiling both a masked and an unmasked packet costs more than it saves.
inline constexpr unsigned kMaxDuplicatedSize = 1500;
// These limit the size of a packet with all of its vectors. Past the first limit, a higher
// interleave factor must gain a lot.
inline constexpr Budget kCheapInterleavedSize{200, 3000};
inline constexpr Budget kMaxInterleavedSize{8000, 24000};
inline constexpr unsigned kMaxInterleaveFactor = 16;
// Past this many vector forms of a function, all further calls share one.
inline constexpr std::size_t kMaxVectorForms = 3;
// Each coalesced gather takes registers, and its code takes build time.
inline constexpr unsigned kMaxCoalescedGathers = 16;
// These limit how much of a loop's body loop distribution and vectorized search may copy.
inline constexpr std::size_t kMaxDistributedSize = 3000;
inline constexpr std::size_t kMaxSearchTestSize = 2000;
// Each store that is versioned adds three blocks, and register allocation is slow on many.
inline constexpr std::size_t kMaxVersionedStores = 96;
// Packing records repeats operations whose results may also be needed field by field.
inline constexpr std::size_t kMaxPackedOperations = 24;

// LLVM is slow on a longer sequence of barrier regions, and on a region with many more entries.
inline constexpr std::size_t kMaxRegions = 64;
inline constexpr std::size_t kBarriersBetweenSeams = 32;
// A value with a deeper expression is saved across a barrier instead of being rematerialized.
inline constexpr unsigned kMaxRematerializedDepth = 12;

// These keep the analyses that use them linear in the length of the code.
inline constexpr std::size_t kMaxOpenAccessGroups = 64;
inline constexpr std::size_t kMaxPhisBetween = 16;
inline constexpr unsigned kMaxCriticalPaths = 8;

// Code generation is split into pieces, each large enough to be worth a copy and a thread.
inline constexpr std::size_t kMinPieceSize = 3000;
inline constexpr std::size_t kMaxPieces = 16;

}  // namespace heddle::compiler
