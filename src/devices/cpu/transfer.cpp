#include "devices/cpu/transfer.h"

#include <algorithm>
#include <cstring>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {
namespace {

using runtime::Pitched;
using runtime::Size3;

// A place in a box.
struct Position {
  std::size_t byte, row, slice;

  std::byte* in(const Pitched& box) const {
    return box.start + byte + (row * box.rowPitch) + (slice * box.slicePitch);
  }
};

// Numbers the bytes of a box in order, and hands each run within a row to `action`.
template <typename Action>
class ByteLoop final : public ParallelLoop {
 public:
  ByteLoop(Size3 region, Action action) : region_(region), action_(action) {}

  void run(std::uint64_t first, std::uint64_t end) noexcept override {
    while (first < end) {
      const std::size_t row = first / region_[0];
      const Position position{first % region_[0], row % region_[1], row / region_[1]};
      const std::size_t size = std::min(region_[0] - position.byte, end - first);
      action_(position, size);
      first += size;
    }
  }

 private:
  Size3 region_;
  Action action_;
};

template <typename Action>
void forEachRun(Pool& pool, Size3 region, std::size_t grain, Action action) {
  ByteLoop loop(region, action);
  pool.share(loop, 0, region[0] * region[1] * region[2], grain);
}

// Doubles the filled part until it is a block, and then repeats that block, which stays in the
// cache.
void fillRun(std::byte* to, std::size_t size, std::span<const std::byte> pattern) {
  std::ranges::copy(pattern, to);
  std::size_t block = pattern.size();
  for (std::size_t done = block; done < size;) {
    const std::size_t count = std::min(block, size - done);
    std::memcpy(to + done, to, count);
    done += count;
    if (done <= tuning::kFillBlockSize) block = done;
  }
}

}  // namespace

void copyBox(Pool& pool, Pitched to, Pitched from, Size3 region) {
  // Reading a buffer into the very memory that it uses is allowed, and there is nothing to do.
  if (to.start == from.start && to.rowPitch == from.rowPitch && to.slicePitch == from.slicePitch) {
    return;
  }
  forEachRun(pool, region, tuning::kTransferGrainSize, [&](Position position, std::size_t size) {
    std::memmove(position.in(to), position.in(from), size);
  });
}

void fillBox(Pool& pool, Pitched to, Size3 region, std::span<const std::byte> pattern) {
  const bool isOneByte = std::ranges::count(pattern, pattern[0]) == std::ssize(pattern);
  const std::size_t grain = tuning::kTransferGrainSize / pattern.size() * pattern.size();
  forEachRun(pool, region, grain, [&](Position position, std::size_t size) {
    if (isOneByte) {
      std::memset(position.in(to), static_cast<int>(pattern[0]), size);
    } else {
      fillRun(position.in(to), size, pattern);
    }
  });
}

}  // namespace heddle::cpu
