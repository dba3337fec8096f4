#include "devices/cpu/scratch.h"

#include <algorithm>
#include <array>

#include "os/threads.h"
#include "runtime/allocation.h"

namespace heddle::cpu {
namespace {

using runtime::Allocation;
using Levels = std::array<Allocation, kScratchLevels>;

constexpr std::size_t kSmallestSize = 64 << 10;
constexpr std::size_t kLargestKeptSize = 64 << 20;

}  // namespace

std::byte* threadScratch(std::size_t size, unsigned level) {
  Allocation& scratch = os::perThread<Levels>()[level];
  const bool isWasteful = scratch.size() > kLargestKeptSize && size < kLargestKeptSize;
  if (size > scratch.size() || scratch.data() == nullptr || isWasteful) {
    scratch = Allocation();
    scratch = Allocation(std::max(size, kSmallestSize));
  }
  return scratch.data();
}

}  // namespace heddle::cpu
