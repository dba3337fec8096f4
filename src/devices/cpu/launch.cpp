#include "devices/cpu/launch.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "devices/cpu/check/group_check.h"
#include "devices/cpu/check/launch_check.h"
#include "devices/cpu/child_launches.h"
#include "devices/cpu/processor.h"
#include "devices/cpu/scratch.h"
#include "devices/cpu/tiles.h"
#include "devices/cpu/tuning.h"
#include "os/threads.h"
#include "protocol/cpu/launch_abi.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::cpu {
namespace {

using protocol::kMemoryAlignment;
using runtime::roundUp;

HostedLaunch describe(const Grid& grid, unsigned threads, bool mayChange = false) {
  const runtime::Range& range = grid.range;
  const protocol::KernelT& kernel = *grid.code->description;
  const bool regroups = kernel.ignores_groups && runtime::isEnabled("regrouping");
  const runtime::Size3 local =
      regroups ? chooseTile(kernel, range.global, threads, mayChange) : range.local;

  HostedLaunch launch{{.dimensions = range.dimensions,
                       .localMemorySize = grid.localMemorySize,
                       .hostCall = serveKernel},
                      grid.caller};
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

std::uint64_t groupCount(const protocol::Launch& launch) {
  return launch.groupCount[0] * launch.groupCount[1] * launch.groupCount[2];
}

void runGroups(const Grid& grid, const HostedLaunch& launch, std::uint64_t first,
               std::uint64_t end) {
  constexpr std::size_t kMargin = protocol::kGroupMemoryMargin;
  const std::size_t localOffset = roundUp(grid.arguments.size(), kMemoryAlignment) + kMargin;
  const std::size_t privateOffset = localOffset + launch.localMemorySize + kMargin;
  std::byte* scratch =
      threadScratch(privateOffset + launch.privateMemorySize + kMargin, grid.caller.depth);

  std::ranges::copy(grid.arguments, scratch);
  const FloatingPointMode mode(grid.code->description->flushes_denormals);
  const auto entry = reinterpret_cast<protocol::KernelEntry>(grid.code->function);
  if (grid.caller.check != nullptr) {
    return runChecked(*grid.caller.check,
                      {*grid.code->description, entry, grid.code->object->memory()}, launch,
                      scratch, scratch + localOffset, scratch + privateOffset, first, end);
  }

  entry(&launch, scratch, scratch + localOffset, scratch + privateOffset, first, end);
}

// The loop over a launch's groups. The thread that makes it also times its own part.
class GroupLoop final : public ParallelLoop {
 public:
  // If `source` is given, the loop asks for a variant once the launch proves long, and switches to
  // it midway.
  GroupLoop(const Grid& grid, const HostedLaunch& launch, const runtime::KernelLaunch* source)
      : grid_(grid), launch_(launch), source_(source) {}

  void run(std::uint64_t first, std::uint64_t end) noexcept override {
    if (std::this_thread::get_id() != owner_) return tryGroups(first, end);

    const std::uint64_t start = os::now();
    tryGroups(first, end);
    timedNanoseconds_ += os::now() - start;
    timedGroups_ += end - first;
  }

  bool lackedMemory() const { return lackedMemory_; }
  bool wasTimed() const { return timedGroups_ != 0; }

  double nanosecondsPerGroup() const {
    return static_cast<double>(timedNanoseconds_) / static_cast<double>(timedGroups_);
  }

 private:
  void tryGroups(std::uint64_t first, std::uint64_t end) {
    try {
      source_ != nullptr ? runInChunks(first, end) : runGroups(grid_, launch_, first, end);
    } catch (const std::bad_alloc&) {
      lackedMemory_ = true;
    }
  }

  void runInChunks(std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t chunk = 1; first < end;) {
      const std::uint64_t count = std::min(chunk, end - first);
      const std::uint64_t start = os::now();
      runBestCode(first, first + count);
      const std::uint64_t elapsed = os::now() - start;

      first += count;
      if (grid_.trial != nullptr) {
        grid_.trial->watchChallenger(static_cast<double>(start + elapsed - start_),
                                     grid_.range.items());
      }
      if (elapsed < tuning::kSwitchIntervalNanoseconds) {
        chunk *= 2;
      } else if (std::this_thread::get_id() == owner_ && !hasAsked_) {
        askIfLong(static_cast<double>(elapsed) / static_cast<double>(count));
      }
    }
  }

  void askIfLong(double nanosecondsPerGroup) {
    const double total = nanosecondsPerGroup * static_cast<double>(groupCount(launch_));
    hasAsked_ = total >= tuning::kLongLaunchNanoseconds;
    const auto perItem = static_cast<float>(total / static_cast<double>(grid_.range.items()));
    if (hasAsked_) CpuKernelCode::of(*source_).record(*source_, perItem);
  }

  // mid-launch-switching: groups are independent, so any code whose facts hold may run the rest.
  // But local memory and tiles are already laid out, and must suit it.
  void runBestCode(std::uint64_t first, std::uint64_t end) {
    Grid grid = grid_;
    HostedLaunch launch = launch_;
    const EntryPoint& best = CpuKernelCode::of(*source_).select(*source_);
    const protocol::KernelT& kernel = *best.description;
    const bool suits = kernel.static_local_size == grid.code->description->static_local_size &&
                       kernel.ignores_groups == grid.code->description->ignores_groups &&
                       (!kernel.ignores_groups || holdsWholePackets(kernel, launch.localSize[1]));
    // With HEDDLE_STRESS=switching the code changes back and forth.
    const bool isDue = !runtime::settings().stress.switching || first % 2 != 0;
    if (&best != grid.code && suits && isDue && grid.kernel->fires("mid-launch-switching")) {
      grid.code = &best;
      grid.kernel->noteFired(kernel.optimizations);
      launch.privateMemorySize = protocol::privateMemorySize(kernel, launch.localSize);
    }
    runGroups(grid, launch, first, end);
  }

  const Grid& grid_;
  const HostedLaunch& launch_;
  const runtime::KernelLaunch* source_;
  std::uint64_t start_ = grid_.trial != nullptr ? os::now() : 0;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> lackedMemory_ = false;

  alignas(tuning::kCacheLinePair) std::uint64_t timedNanoseconds_ = 0;
  std::uint64_t timedGroups_ = 0;
  bool hasAsked_ = false;
};

void distribute(GroupLoop& loop, CpuKernelCode& code, std::uint64_t groups,
                double expectedNanoseconds, Pool& pool, unsigned threads) {
  if (code.description().may_wait) return pool.shareInOrder(loop, groups);

  double perGroup = expectedNanoseconds / static_cast<double>(groups);
  std::uint64_t done = 0;

  // The last launch may have had other arguments, so a sample of groups must confirm that this one
  // is short.
  if (expectedNanoseconds < tuning::kWorthSharingNanoseconds && code.fires("serial-launches")) {
    done = runtime::divideRoundingUp(groups, tuning::kSampleDivisor * threads);
    loop.run(0, done);
    if (done == groups) return;

    perGroup = loop.nanosecondsPerGroup();
    if (perGroup * static_cast<double>(groups - done) < tuning::kWorthSharingNanoseconds) {
      return loop.run(done, groups);
    }
  }

  const std::uint64_t largestGrain =
      std::max<std::uint64_t>(groups / threads / tuning::kFewestChunksPerThread, 1);
  const double grain = std::clamp(tuning::kShortestChunkNanoseconds / perGroup, 1.0,
                                  static_cast<double>(largestGrain));
  pool.share(loop, done, groups, static_cast<std::uint64_t>(grain));
}

// The two readings of the clock are a good part of the shortest launches, so few of those are
// timed.
bool isWorthTiming(double expectedNanoseconds) {
  thread_local unsigned launches = 0;
  return expectedNanoseconds >= tuning::kAlwaysTimedNanoseconds ||
         ++launches % tuning::kLaunchesPerTiming == 0;
}

// Returns the time of a work-item on one core, if this thread ran any.
std::optional<float> runTimed(const Grid& grid, float expectedPerItem, Pool& pool, unsigned threads,
                              const runtime::KernelLaunch* source = nullptr) {
  const auto items = static_cast<double>(grid.range.items());
  const bool mayChange =
      source != nullptr && (expectedPerItem * items >= tuning::kLongLaunchNanoseconds ||
                            runtime::settings().stress.switching);
  // Few work-items without long loops cannot take much longer than they did last time.
  const bool isTiny = items <= tuning::kTinyLaunchItems &&
                      expectedPerItem * items < tuning::kWorthSharingNanoseconds &&
                      grid.kernel->description().loop_bounds == protocol::LoopBounds::Short &&
                      !grid.kernel->description().may_wait && grid.kernel->fires("serial-launches");
  const HostedLaunch shape = describe(grid, isTiny ? 1 : threads, mayChange);
  if (grid.code->description->ignores_groups) grid.kernel->fires("regrouping");
  if (isTiny && !mayChange && grid.trial == nullptr && !isWorthTiming(expectedPerItem * items)) {
    runGroups(grid, shape, 0, groupCount(shape));
    return expectedPerItem;
  }

  GroupLoop loop(grid, shape, mayChange || grid.trial != nullptr ? source : nullptr);
  if (isTiny) {
    loop.run(0, groupCount(shape));
  } else {
    distribute(loop, *grid.kernel, groupCount(shape), expectedPerItem * items, pool, threads);
  }

  runtime::require(!loop.lackedMemory(), CL_OUT_OF_RESOURCES,
                   "there is no room for the {} bytes of private memory of a group of kernel {}",
                   shape.privateMemorySize, grid.code->description->name);
  if (!loop.wasTimed()) return std::nullopt;
  return loop.nanosecondsPerGroup() * static_cast<double>(groupCount(shape)) / items;
}

}  // namespace

void runAlone(const Grid& grid) {
  if (grid.range.items() == 0) return;
  const HostedLaunch shape = describe(grid, 1);
  runGroups(grid, shape, 0, groupCount(shape));
}

void runShared(const Grid& grid, Pool& pool, unsigned threads) {
  if (grid.range.items() == 0) return;
  CpuKernelCode& code = *grid.kernel;
  if (const auto time = runTimed(grid, code.nanosecondsPerItem(), pool, threads))
    code.recordTime(*time);
}

void runLaunch(const runtime::KernelLaunch& launch, Pool& pool, unsigned threads) {
  // The estimates below must neither trap nor leave flags on an application's thread.
  const FloatingPointMode mode(false);

  CpuKernelCode& code = CpuKernelCode::of(launch);
  const EntryPoint& selected =
      runtime::settings().stress.switching ? code.generalCode(launch) : code.select(launch);
  code.noteFired(selected.description->optimizations);
  Autotuner* autotuner = code.activeAutotuner(launch);
  std::optional<ChildLaunches> children;
  if (code.description().calls_host) children.emplace(launch, pool, threads);
  const auto check = code.description().checks ? std::make_unique<LaunchCheck>(launch) : nullptr;

  const runtime::LaidOutArguments arguments(launch, *selected.description);
  const Grid grid{
      .kernel = &code,
      .code = &selected,
      .range = launch.range(),
      .arguments = arguments.bytes(),
      .localMemorySize = arguments.localMemorySize(),
      .caller = {.children = children ? &*children : nullptr, .check = check.get()},
      .trial = autotuner != nullptr && autotuner->isOnTrial(selected) ? autotuner : nullptr};
  const bool explains = runtime::settings().explains;
  const std::uint64_t start = autotuner != nullptr || explains ? os::now() : 0;
  if (const auto time = runTimed(grid, code.nanosecondsPerItem(), pool, threads, &launch)) {
    code.record(launch, *time);
  }
  if (autotuner != nullptr)
    code.tune(*autotuner, selected, static_cast<double>(os::now() - start), launch.range().items());
  if (explains) runtime::recordExplanation(*selected.description, start);
  if (children) children->runChildren();
  if (check) check->finish();
}

}  // namespace heddle::cpu
