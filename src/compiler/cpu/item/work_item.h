// A kernel as the function of one work-item: all that it asked the primitives for is a parameter.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/lowering/survey.h"
#include "compiler/support/optimizations.h"
#include "protocol/messages_generated.h"

namespace heddle::compiler {

// The parameters of an item function, and of the pass functions that are made from it. A pass runs
// several work-items at once, and gets the values of the first.
enum Parameter : unsigned {
  kPosition = 0,  // Three. What they count is told by Positions.
  kSlot = 3,      // Which work-item of its pass this is.
  kCount,         // How many work-items a partial pass has.
  kPacketMemory,  // Private variables, and what the pass keeps across barriers.

  // Those from here on are the same for a whole group. Sizes and ids come in threes.
  kLocalSize,
  kGroupId = kLocalSize + 3,
  kOrigin = kGroupId + 3,  // The global id of the group's first work-item.
  kGlobalSize = kOrigin + 3,
  kGlobalOffset = kGlobalSize + 3,
  kGroupCount = kGlobalOffset + 3,
  kEnqueuedSize = kGroupCount + 3,
  kDimensions = kEnqueuedSize + 3,
  kLaunch,
  kScratch,  // The start of local memory.
  kSink,     // The start of private memory, where inactive lanes may read and write.

  // The kernel's arguments, then its local variables.
  kFirstArgument,
};

// On a parameter: no other one reaches its memory.
inline constexpr const char* kAloneAttribute = "heddle-alone";

inline constexpr std::uint64_t kSinkSize = 128;

enum class Positions : std::uint8_t {
  Global,  // Global ids.
  Local,   // Local ids.
  Linear,  // The linear local id alone, so that passes can span rows of any length.
};

using Extent = std::array<unsigned, 3>;

struct WorkItem {
  llvm::Function* function = nullptr;
  Optimizations* optimizations = nullptr;
  Traits traits;
  Positions positions = Positions::Local;
  bool wideAddressing = false;
  // A variant of a kernel that has run long, and so is worth more code.
  bool isHot = false;
  // To be run in the way that seems slower.
  bool isCandidate = false;
  unsigned computeUnits = 1;
  // Of every group, if it is known.
  std::optional<Extent> groupSize;
  std::optional<std::array<std::uint64_t, 3>> globalSize;
  // Where each local variable is in local memory. One that wants more than kMemoryAlignment starts
  // at the first such address from there on.
  struct LocalPlace {
    std::uint64_t offset = 0;
    std::uint64_t alignment = 1;
  };
  std::vector<LocalPlace> localPlaces;
};

// no-alias: tells LLVM that only its own parameter reaches a local array, a `restrict` buffer, or
// any buffer of a variant for disjoint ones. That holds for a whole group, but LLVM sees one
// work-item at first, so each barrier is handed those pointers as if it might write through them. A
// kernel that orders memory gets no such promise, since LLVM would move accesses past its fences.
//
// Takes the body out of `kernel`, which has been through inlineCalls, and puts in what `variant`
// fixes. Completes `description` with what does not depend on vectorization.
WorkItem makeWorkItem(llvm::Function& kernel, const protocol::VariantT* variant,
                      unsigned defaultSubGroupSize, protocol::KernelT& description,
                      Optimizations& optimizations);

// The name of a function that is made from a kernel, such as "saxpy.groups".
std::string symbolOf(llvm::StringRef kernel, llvm::StringRef part);

// Withdraws the promise that only its own parameter writes a local array.
void letLocalArraysAlias(const WorkItem& item);

}  // namespace heddle::compiler
