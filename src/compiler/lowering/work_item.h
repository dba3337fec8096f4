// A kernel as the function of one work-item: all that it asked the primitives for is a parameter.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/lowering/survey.h"
#include "protocol/messages_generated.h"

namespace heddle::compiler {

// The parameters of an item function, and of the pass functions that are made from it. A pass runs
// several work-items at once, and gets the values of the first.
enum Parameter : unsigned {
  kPosition = 0,  // Three. What they count is told by Positions.
  kSlot = 3,      // Which work-item of its pass this is.
  kCount,         // How many work-items a partial pass has.
  kPassMemory,    // Private variables, and what the pass keeps across barriers.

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
  Traits traits;
  Positions positions = Positions::Local;
  bool wideAddressing = false;
  // A variant of a kernel that has run long, and so is worth more code.
  bool isHot = false;
  // To be run in the way that seems slower.
  bool isRival = false;
  unsigned computeUnits = 1;
  // Of every group, if it is known.
  std::optional<Extent> groupSize;
  std::optional<std::array<std::uint64_t, 3>> globalSize;
  // Where each local variable is in local memory.
  std::vector<std::uint64_t> localOffsets;
};

// Takes the body out of `kernel`, which has all calls inlined, and puts in what `variant` fixes.
// Completes `description` with what does not depend on vectorization.
WorkItem makeWorkItem(llvm::Function& kernel, const protocol::VariantT* variant,
                      unsigned defaultSubGroupSize, protocol::KernelT& description);

}  // namespace heddle::compiler
