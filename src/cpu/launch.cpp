#include "cpu/launch.h"

#include <pthread.h>

#include <algorithm>
#include <cmath>

#include "cpu/processor.h"
#include "cpu/scratch.h"
#include "cpu/tiles.h"
#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/threads.h"

namespace heddle::cpu {
namespace {

using protocol::kMemoryAlignment;
using runtime::roundUp;

// Sharing less work than this costs more than it saves.
constexpr double kSharedNanoseconds = 3000;
constexpr double kPieceNanoseconds = 1000;

protocol::Launch describe(const runtime::Range& range, const protocol::KernelT& kernel,
                          unsigned threads) {
  const runtime::Size3 local =
      kernel.ignores_groups ? chooseTile(kernel, range.global, threads) : range.local;

  protocol::Launch launch{.dimensions = range.dimensions};
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    launch.globalSize[dimension] = range.global[dimension];
    launch.globalOffset[dimension] = range.offset[dimension];
    launch.localSize[dimension] = local[dimension];
    launch.groupCount[dimension] =
        runtime::divideRoundingUp(range.global[dimension], local[dimension]);
  }
  launch.privateMemorySize = protocol::privateMemorySize(kernel, launch.localSize);
  return launch;
}

// The loop over a launch's groups. The thread that makes it also times its own part.
class GroupLoop final : public Loop {
 public:
  GroupLoop(const protocol::Launch& launch, const runtime::EntryPoint& code,
            std::span<const std::byte> arguments)
      : launch_(launch),
        entry_(reinterpret_cast<protocol::KernelEntry>(code.function)),
        flushesDenormals_(code.description->flushes_denormals),
        arguments_(arguments),
        localOffset_(roundUp(arguments.size(), kMemoryAlignment)),
        privateOffset_(localOffset_ + launch.localMemorySize) {}

  void run(std::uint64_t first, std::uint64_t end) noexcept override {
    if (pthread_self() != owner_) return runGroups(first, end);

    const std::uint64_t start = runtime::now();
    runGroups(first, end);
    timedNanoseconds_ += runtime::now() - start;
    timedGroups_ += end - first;
  }

  bool lackedMemory() const { return lackedMemory_; }
  bool wasTimed() const { return timedGroups_ != 0; }

  double nanosecondsPerGroup() const {
    return static_cast<double>(timedNanoseconds_) / static_cast<double>(timedGroups_);
  }

 private:
  void runGroups(std::uint64_t first, std::uint64_t end) {
    std::byte* scratch = nullptr;
    try {
      scratch = threadScratch(privateOffset_ + launch_.privateMemorySize);
    } catch (const std::bad_alloc&) {
      lackedMemory_ = true;
      return;
    }

    std::ranges::copy(arguments_, scratch);
    const FloatingPointMode mode(flushesDenormals_);
    entry_(&launch_, scratch, scratch + localOffset_, scratch + privateOffset_, first, end);
  }

  const protocol::Launch& launch_;
  protocol::KernelEntry entry_;
  bool flushesDenormals_;
  std::span<const std::byte> arguments_;
  std::size_t localOffset_;
  std::size_t privateOffset_;
  pthread_t owner_ = pthread_self();
  std::atomic<bool> lackedMemory_ = false;

  alignas(kCacheLinePair) std::uint64_t timedNanoseconds_ = 0;
  std::uint64_t timedGroups_ = 0;
};

void distribute(GroupLoop& loop, std::uint64_t groups, double expectedNanoseconds, Pool& pool,
                unsigned threads) {
  double perGroup = expectedNanoseconds / static_cast<double>(groups);
  std::uint64_t done = 0;

  // The last launch may have had other arguments, so a sample must bear the expectation out.
  if (expectedNanoseconds < kSharedNanoseconds) {
    done = runtime::divideRoundingUp(groups, std::uint64_t{2} * threads);
    loop.run(0, done);
    if (done == groups) return;

    perGroup = loop.nanosecondsPerGroup();
    if (perGroup * static_cast<double>(groups - done) < kSharedNanoseconds) {
      return loop.run(done, groups);
    }
  }

  const double largestGrain = std::max(static_cast<double>(groups / threads / 4), 1.0);
  const double grain = std::clamp(kPieceNanoseconds / perGroup, 1.0, largestGrain);
  pool.share(loop, done, groups, static_cast<std::uint64_t>(grain));
}

}  // namespace

void runLaunch(runtime::KernelLaunch& launch, Pool& pool, unsigned threads) {
  if (launch.range().items() == 0) return;

  // The estimates below must neither trap nor leave flags on an application's thread.
  const FloatingPointMode mode(false);

  runtime::KernelCode& code = launch.code();
  const runtime::EntryPoint& selected = code.select(launch);
  protocol::Launch shape = describe(launch.range(), *selected.description, threads);
  shape.localMemorySize = launch.layOutLocalMemory(*selected.description);

  const auto items = static_cast<double>(launch.range().items());
  const std::uint64_t groups = shape.groupCount[0] * shape.groupCount[1] * shape.groupCount[2];
  GroupLoop loop(shape, selected, launch.arguments());
  distribute(loop, groups, code.nanosecondsPerItem() * items, pool, threads);

  runtime::require(!loop.lackedMemory(), CL_OUT_OF_RESOURCES,
                   "there is no room for the {} bytes of private memory of a group of kernel {}",
                   shape.privateMemorySize, code.description().name);
  if (!loop.wasTimed()) return;
  const double nanoseconds = loop.nanosecondsPerGroup() * static_cast<double>(groups);
  code.record(launch, selected, static_cast<float>(nanoseconds / items));
}

}  // namespace heddle::cpu
