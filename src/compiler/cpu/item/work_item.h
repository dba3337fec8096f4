// A kernel as the function of one work-item. Its ids and sizes have become parameters.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/lowering/survey.h"
#include "compiler/support/optimizations.h"
#include "protocol/messages_generated.h"

namespace heddle::compiler {

// The parameters of an item function, and of the packet functions that are made from it. A packet
// runs several work-items at once, and is given the values of the first.
enum Parameter : unsigned {
  kPosition = 0,  // One for each dimension. Positions says which ids they are.
  kSlot = 3,      // The index of this work-item within its packet.
  kCount,         // The number of work-items in a masked packet.
  kPacketMemory,  // Holds private variables, and what the packet keeps across barriers.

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

// Marks a parameter whose memory no other one reaches. Unlike `noalias` it means nothing to LLVM,
// so it still holds once a function stands for many work-items.
inline constexpr const char* kAloneAttribute = "heddle-alone";

inline constexpr std::uint64_t kSinkSize = 128;

enum class Positions : std::uint8_t {
  Global,  // Global ids.
  Local,   // Local ids.
  Linear,  // The linear local id alone, so that packets can span rows of any length.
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
  // The autotuner's candidate, which takes the plan that the cost model ranks second.
  bool isCandidate = false;
  unsigned computeUnits = 1;
  // Known only if every group has this size.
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
// any buffer of code for disjoint ones. That holds for a whole group, but LLVM sees one
// work-item at first, so each barrier is handed those pointers as if it might write through them. A
// kernel that orders memory gets no such promise, since LLVM would move accesses past its fences.
// Nor does one whose work-items may hand each other those pointers.
//
// Takes the body out of `kernel`, which has been through inlineCalls, and puts in what `variant`
// fixes. Completes `description` with what does not depend on vectorization.
WorkItem makeWorkItem(llvm::Function& kernel, const protocol::VariantT* variant,
                      unsigned defaultSubGroupSize, protocol::KernelT& description,
                      Optimizations& optimizations);

// The name of a function that is made from a kernel, such as "saxpy.groups".
std::string symbolOf(llvm::StringRef kernel, llvm::StringRef part);

// This attribute marks a pointer parameter that may point outside its buffer.
inline constexpr const char* kMayStrayAttribute = "heddle-may-stray";

// Marks each parameter of `packet` as alone if the item's is.
void inheritAloneAttributes(const llvm::Function& item, llvm::Function& packet);

// Withdraws the promise that only its own parameter writes a local array.
void letLocalArraysAlias(const WorkItem& item);

}  // namespace heddle::compiler
