#include "devices/cpu/scratch.h"

#include <algorithm>
#include <array>

#include "devices/cpu/tuning.h"
#include "os/threads.h"
#include "runtime/allocation.h"

namespace heddle::cpu {
namespace {

using runtime::Allocation;
using Levels = std::array<Allocation, kScratchLevels>;

}  // namespace

std::byte* threadScratch(std::size_t size, unsigned level) {
  Allocation& scratch = os::perThread<Levels>()[level];
  const bool isWasteful =
      scratch.size() > tuning::kLargestKeptScratch && size < tuning::kLargestKeptScratch;
  if (size > scratch.size() || scratch.data() == nullptr || isWasteful) {
    scratch = Allocation();
    scratch = Allocation(std::max(size, tuning::kSmallestScratch));
  }
  return scratch.data();
}

}  // namespace heddle::cpu
