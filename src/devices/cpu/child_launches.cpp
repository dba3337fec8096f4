#include "devices/cpu/child_launches.h"

#include <algorithm>
#include <cstring>

#include "devices/cpu/executable.h"
#include "devices/cpu/scratch.h"
#include "devices/cpu/tuning.h"
#include "os/threads.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

using runtime::DeviceEvent;

constexpr unsigned kNoWait = 0;  // CLK_ENQUEUE_FLAGS_NO_WAIT

bool isSmall(const ChildLaunch& child) {
  const bool mayWait = child.grid.kernel != nullptr && child.grid.kernel->description().may_wait;
  return child.grid.range.items() <= tuning::kSmallChildItems && !mayWait;
}

}  // namespace

class ChildLaunches::Batch final : public ParallelLoop {
 public:
  Batch(ChildLaunches& owner, std::span<ChildLaunch> children)
      : owner_(owner), children_(children) {}

  void run(std::uint64_t first, std::uint64_t end) noexcept override {
    for (ChildLaunch& child : children_.subspan(first, end - first)) {
      owner_.run(child, false);
    }
  }

 private:
  ChildLaunches& owner_;
  std::span<ChildLaunch> children_;
};

void ChildLaunches::runChildren() {
  bool hasFailed = false;
  for (std::vector<ChildLaunch> batch = takeBatch(); !batch.empty(); batch = takeBatch()) {
    // Threads share either the children or the groups of one child.
    auto large = std::ranges::partition(batch, isSmall).begin();
    if (large - batch.begin() == 1) large = batch.begin();

    Batch small(*this, {batch.begin(), large});
    if (large != batch.begin()) pool_.share(small, 0, large - batch.begin(), 1);
    for (ChildLaunch& child : std::span(large, batch.end())) {
      run(child, true);
    }

    for (const ChildLaunch& child : batch) {
      events_.finishPart(child.grid.caller.scope, child.hasFailed);
      hasFailed |= child.hasFailed;
    }
  }
  if (!hasFailed && !failedAssertion_) return;

  const std::string name = runtime::readableName(root_.code().description().name);
  runtime::require(!failedAssertion_, CL_OUT_OF_RESOURCES, "an assertion failed in kernel {}",
                   name);
  runtime::require(!lackedMemory_, CL_OUT_OF_RESOURCES, "a child of kernel {} lacked memory", name);
  throw runtime::KernelFault(
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      runtime::format("a child of kernel {} waited for an event that failed or was never set",
                      name));
}

// Takes the newest children first, so that a recursion goes depth first and needs little memory. No
// kernel is running, so this needs no lock.
std::vector<ChildLaunch> ChildLaunches::takeBatch() {
  if (ready_.empty()) events_.failUserEvents();

  const auto first = ready_.end() - std::min(ready_.size(), tuning::kChildBatchSize);
  std::vector<ChildLaunch> batch(std::move_iterator(first), std::move_iterator(ready_.end()));
  ready_.erase(first, ready_.end());
  hasBacklog_ = ready_.size() >= tuning::kChildBatchSize;
  return batch;
}

void ChildLaunches::run(ChildLaunch& child, bool usesPool) noexcept {
  child.claim.reset();
  DeviceEvent* event = child.ownsScope ? child.grid.caller.scope : nullptr;
  if (event != nullptr) event->started = os::now();

  try {
    if (child.grid.kernel != nullptr && !child.hasFailed) {
      usesPool ? runShared(child.grid, pool_, threads_) : runAlone(child.grid);
    }
  } catch (const std::exception& error) {
    runtime::log(error.what());
    child.hasFailed = true;
    lackedMemory_ = true;
  }
  if (event != nullptr) event->ran = os::now();
}

EnqueueResult ChildLaunches::enqueue(const HeddleEnqueue& request, const Caller& parent) {
  runtime::DeviceQueue* queue = root_.findDeviceQueue(request.queue);
  if (queue == nullptr) return EnqueueResult::InvalidQueue;
  const bool isMarker = request.range == 0;
  if ((request.waitList == 0) != (request.waitCount == 0) || (isMarker && request.waitCount == 0)) {
    return EnqueueResult::InvalidWaitList;
  }

  ChildLaunch child;
  child.grid.caller = {.children = this, .scope = parent.scope, .check = parent.check};
  std::array<std::byte, runtime::kMaxArgumentsSize> arguments;
  std::size_t size = sizeof(ChildLaunch);

  if (!isMarker) {
    child.grid.kernel = &block(request.block);
    const protocol::KernelT& description = child.grid.kernel->description();
    const auto range = runtime::childRange(*reinterpret_cast<const HeddleRange*>(request.range),
                                           description, root_.device());
    if (!range) return EnqueueResult::InvalidRange;
    if (description.arguments_size > arguments.size()) return EnqueueResult::OutOfResources;

    child.grid.range = *range;
    child.grid.code =
        &child.grid.kernel->codeForChild(root_.needsWideAddressing() || range->hasWideIds());
    const EnqueueResult result =
        layOutArguments(request, child.grid, std::span(arguments).first(description.arguments_size),
                        root_.device().description().localMemorySize);
    if (result != EnqueueResult::Success) return result;
    size += *reinterpret_cast<const std::uint32_t*>(request.literal);
  }

  const bool mayRunNow = !isMarker && request.flags == kNoWait && request.waitCount == 0 &&
                         request.resultEvent == 0 && parent.depth + 1 < kScratchLevels;
  if (!mayRunNow || !isSmall(child) || !hasBacklog_.load(std::memory_order_relaxed)) {
    child.claim = queue->claim(size);
    if (child.claim) return postpone(std::move(child), request);
    if (!mayRunNow) return EnqueueResult::QueueFull;
  }

  child.grid.caller.depth = parent.depth + 1;
  runAlone(child.grid);
  return EnqueueResult::Success;
}

EnqueueResult ChildLaunches::postpone(ChildLaunch child, const HeddleEnqueue& request) {
  if (child.grid.kernel != nullptr) child.keepArguments();
  const std::span waitList(reinterpret_cast<const std::uint64_t*>(request.waitList),
                           request.waitCount);

  const std::scoped_lock lock(mutex_);
  const auto isValid = [&](std::uint64_t handle) { return events_.find(handle) != nullptr; };
  if (!std::ranges::all_of(waitList, isValid)) return EnqueueResult::InvalidWaitList;

  DeviceEvent*& scope = child.grid.caller.scope;
  child.ownsScope = request.resultEvent != 0;
  if (child.ownsScope) {
    scope = events_.create(scope);
    if (scope == nullptr) return EnqueueResult::NoRoomForEvent;
  } else if (scope != nullptr) {
    ++scope->unfinished;
  }

  // The result is stored last, since it may overwrite an entry of the wait list.
  const DeviceEvent* result = child.ownsScope ? scope : nullptr;
  if (waitList.empty()) {
    ready_.push_back(std::move(child));
  } else {
    events_.whenEnded(waitList, [this, waiting = std::make_shared<ChildLaunch>(std::move(child))](
                                    bool hasFailed) {
      waiting->hasFailed = hasFailed;
      ready_.push_back(std::move(*waiting));
    });
  }
  if (result != nullptr) *reinterpret_cast<std::uint64_t*>(request.resultEvent) = result->handle;

  if (ready_.size() >= tuning::kChildBatchSize && !hasBacklog_) hasBacklog_ = true;
  return EnqueueResult::Success;
}

CpuKernelCode& ChildLaunches::block(std::uint64_t number) const {
  return CpuKernelCode::of(root_).executable().blocks().at(number);
}

std::uint64_t ChildLaunches::defaultQueue() const {
  return reinterpret_cast<std::uintptr_t>(root_.defaultDeviceQueue());
}

std::uint64_t ChildLaunches::query(std::uint64_t block, HeddleBlockQuery query,
                                   const HeddleRange* range) const {
  return answerQuery(query, this->block(block).description(), range, root_.device());
}

std::uint64_t ChildLaunches::createUserEvent() {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = events_.create(nullptr);
  if (event == nullptr) return runtime::kNoEvent;
  event->isUserEvent = true;
  return event->handle;
}

bool ChildLaunches::useEvent(HeddleService service, std::uint64_t handle, std::uint64_t argument) {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = events_.find(handle);
  if (event == nullptr) return false;

  const auto status = static_cast<cl_int>(argument);
  switch (service) {
    case kHeddleRetainEvent: ++event->references; break;
    case kHeddleReleaseEvent: events_.release(*event); break;
    case kHeddleCaptureTimes:
      events_.captureDurations(*event, reinterpret_cast<std::byte*>(argument));
      break;
    case kHeddleSetEventStatus:
      if (event->isUserEvent && event->unfinished > 0 && status <= CL_COMPLETE) {
        events_.finishPart(event, status != CL_COMPLETE);
      }
      break;
    default: break;
  }
  return true;
}

}  // namespace heddle::cpu
