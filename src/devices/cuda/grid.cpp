#include "devices/cuda/grid.h"

#include <algorithm>
#include <bit>

#include "devices/cuda/tuning.h"
#include "runtime/allocation.h"

namespace heddle::cuda {
namespace {

using runtime::divideRoundingUp;
using runtime::Range;
using runtime::Size3;

constexpr Size3 kMaxGridSize{INT32_MAX, 65535, 65535};
constexpr Size3 kMaxBlockSizes{kHeddleMaxBlockSize, kHeddleMaxBlockSize, 64};

// A small launch gets small blocks, so that it spreads over all multiprocessors.
std::size_t blockVolumeFor(const Size3& global, unsigned multiprocessors) {
  const std::size_t share =
      global[0] * global[1] * global[2] / (multiprocessors * tuning::kBlocksPerMultiprocessor);
  return std::clamp<std::size_t>(std::bit_floor(share), kHeddleWarpSize, kHeddleMaxRegroupedSize);
}

// regrouping: the blocks need not tile the range, since each thread is tested against it.
Size3 chooseBlock(const Range& range, unsigned multiprocessors) {
  const std::size_t given = range.local[0] * range.local[1] * range.local[2];
  std::size_t room = blockVolumeFor(range.global, multiprocessors);
  // The shape of the application's groups may suit the kernel's accesses. The kernel takes a
  // dimension of one work-item to have blocks of one thread, and does not test it.
  const auto fits = [&](std::size_t dimension) {
    return range.local[dimension] <= std::min(range.global[dimension], kMaxBlockSizes[dimension]);
  };
  if (range.dimensions > 1 && given >= tuning::kSmallestKeptBlock && given <= room &&
      given % kHeddleWarpSize == 0 && fits(0) && fits(1) && fits(2))
    return range.local;

  const bool isFlat = range.global[1] * range.global[2] == 1;
  Size3 block{1, 1, 1};
  const auto grow = [&](std::size_t dimension, std::size_t limit) {
    const std::size_t size = std::min({std::bit_ceil(range.global[dimension]), limit,
                                       kMaxBlockSizes[dimension], room * block[dimension]});
    room /= size / block[dimension];
    block[dimension] = size;
  };
  grow(0, isFlat ? room : kHeddleWarpSize);
  grow(1, room);
  grow(2, room);
  grow(0, kHeddleMaxRegroupedSize);
  return block;
}

// The groups of one dimension that a grid runs.
struct Stretch {
  std::size_t firstGroup;
  std::size_t groups;
  std::size_t blockSize;
};

class GridLauncher {
 public:
  GridLauncher(Gpu& gpu, const EntryPoint& code, const Range& range,
               std::span<const std::byte> arguments, std::uint64_t localMemorySize,
               const Services& services)
      : gpu_(gpu),
        code_(code),
        range_(range),
        arguments_(arguments),
        sharedMemorySize_(localMemorySize != 0 ? kHeddleLocalMemoryStart + localMemorySize : 0),
        regroups_(code.description->ignores_groups),
        block_(regroups_ ? chooseBlock(range, gpu.multiprocessors()) : range.local),
        grid_{.dimensions = range.dimensions,
              .log = services.log,
              .defaultQueue = services.defaultQueue,
              .scope = services.scope} {
    for (std::size_t dimension = 0; dimension < 3; ++dimension) {
      grid_.globalSize[dimension] = range.global[dimension];
      grid_.globalOffset[dimension] = range.offset[dimension];
      grid_.groupCount[dimension] = divideRoundingUp(range.global[dimension], block_[dimension]);
      grid_.enqueuedSize[dimension] = block_[dimension];
    }
  }

  // Goes through the stretches of this dimension, and for each through those of the lower ones.
  void launchAll(std::size_t dimension = 2) {
    const std::size_t rest = regroups_ ? 0 : range_.global[dimension] % block_[dimension];
    const std::size_t whole = grid_.groupCount[dimension] - (rest != 0 ? 1 : 0);
    const auto take = [&](const Stretch& stretch) {
      stretches_[dimension] = stretch;
      grid_.firstGroup[dimension] = stretch.firstGroup;
      grid_.firstId[dimension] =
          range_.offset[dimension] + (stretch.firstGroup * block_[dimension]);
      dimension == 0 ? launch() : launchAll(dimension - 1);
    };

    for (std::size_t first = 0; first < whole; first += kMaxGridSize[dimension]) {
      take({first, std::min(whole - first, kMaxGridSize[dimension]), block_[dimension]});
    }
    if (rest != 0) take({whole, 1, rest});
  }

 private:
  void launch() const {
    // A kernel without arguments still has a parameter of one byte.
    const std::array<const void*, 2> parameters{
        &grid_, arguments_.empty() ? static_cast<const void*>(&grid_) : arguments_.data()};
    const auto& [x, y, z] = stretches_;
    cuLaunchKernel(code_.function, x.groups, y.groups, z.groups, x.blockSize, y.blockSize,
                   z.blockSize, sharedMemorySize_, gpu_.stream(), parameters.data(), nullptr);
  }

  Gpu& gpu_;
  const EntryPoint& code_;
  const Range& range_;
  std::span<const std::byte> arguments_;
  std::uint64_t sharedMemorySize_;
  bool regroups_;
  Size3 block_;
  HeddleGrid grid_;
  std::array<Stretch, 3> stretches_{};
};

}  // namespace

Size3 suggestLocalSize(const protocol::KernelT& kernel, const Size3& global,
                       unsigned multiprocessors) {
  if (const auto& required = kernel.required_group_size; !required.empty())
    return {required[0], required[1], required[2]};
  if (kernel.required_sub_group_count != 0)
    return {std::size_t{kernel.required_sub_group_count} * kHeddleWarpSize, 1, 1};

  std::size_t room = blockVolumeFor(global, multiprocessors);
  Size3 local{runtime::largestDivisor(global[0], room, kHeddleWarpSize), 1, 1};
  if (local[0] == 0) {
    local[0] = kernel.needs_uniform_groups
                   ? runtime::largestDivisor(global[0], kHeddleMaxRegroupedSize, 1)
                   : std::min(global[0], room);
  }
  for (const std::size_t dimension : {1, 2}) {
    room = std::max<std::size_t>(room / local[dimension - 1], 1);
    local[dimension] =
        runtime::largestDivisor(global[dimension], std::min(room, kMaxBlockSizes[dimension]), 1);
  }
  return local;
}

void launchGrids(Gpu& gpu, const EntryPoint& code, const Range& range,
                 std::span<const std::byte> arguments, std::uint64_t localMemorySize,
                 const Services& services) {
  if (range.items() == 0) return;
  const Gpu::Current current(gpu);
  GridLauncher(gpu, code, range, arguments, localMemorySize, services).launchAll();
}

}  // namespace heddle::cuda
