#include "devices/cuda/commands.h"

#include <algorithm>
#include <thread>

#include "devices/cuda/tuning.h"
#include "os/threads.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"

namespace heddle::cuda {

using runtime::Command;

void Commands::start() {
  checkIsUsable();
  gpu_.open();
  if (isStarted_.load(std::memory_order_acquire)) return;

  const std::scoped_lock lock(mutex_);
  if (!isStarted_) os::startThread("heddle-gpu", [this] { watch(); });
  isStarted_ = true;
}

void Commands::submit(Command& command) noexcept {
  ++unfinished_;
  {
    const std::scoped_lock lock(mutex_);
    ready_.push_back(&command);
  }
  hasSubmitterIssued_.store(issueReady(Role::Submitter), std::memory_order_relaxed);
  if (isWatcherAsleep_) os::wake(unfinished_);
}

void Commands::assist(const Command& awaited) {
  ++waiters_;
  const std::uint64_t start = os::now();
  while (!awaited.hasEnded() && unfinished_ != 0) {
    if (issueReady(Role::Waiter) || endFinished()) continue;
    if (os::now() - start > tuning::kSpinNanoseconds) break;
  }
  --waiters_;
}

// The driver's own ways to wait either spin or wake late, and none can be told of new commands.
void Commands::watch() {
  for (unsigned idlePolls = 0;; idlePolls = unfinished_ != 0 ? 0 : idlePolls + 1) {
    if (idlePolls > tuning::kIdlePolls) {
      isWatcherAsleep_ = true;
      os::sleepOn(unfinished_, 0);
      isWatcherAsleep_ = false;
    }
    if (issueReady(Role::Watcher) || (waiters_ == 0 && endFinished())) continue;

    // A poll would hold up a thread that is issuing commands, in the driver and on the GPU.
    for (unsigned period = 0; period < tuning::kMaxPeriodsPerPoll; ++period) {
      hasSubmitterIssued_ = false;
      std::this_thread::sleep_for(tuning::kPollPeriod);
      if (!hasSubmitterIssued_) break;
    }
  }
}

// A call that enqueues must not wait, and the application's code runs after all earlier work.
bool Commands::mayIssue(const Command& command, Role role) const {
  if (command.callsApplication()) return role == Role::Watcher && issued_.empty() && !isEnding_;
  return role != Role::Submitter || !command.operation().involvesHost();
}

bool Commands::issueReady(Role role) noexcept {
  std::unique_lock lock(mutex_);
  if (isIssuing_) return false;

  bool hasIssued = false;
  isIssuing_ = true;
  while (!ready_.empty() && mayIssue(*ready_.front(), role)) {
    Command& command = *ready_.front();
    ready_.pop_front();
    lock.unlock();
    const Issued issued = issue(command);
    command.passOn();
    lock.lock();
    issued_.push_back(issued);
    hasIssued = true;
  }
  isIssuing_ = false;
  return hasIssued;
}

Commands::Issued Commands::issue(Command& command) noexcept {
  Issued issued{&command};
  try {
    const Gpu::Current current(gpu_);
    const bool isTimed = command.times().has_value();
    // The events go around the work, and not around the migrations before it.
    command.start([&] {
      if (!isTimed) return;
      issued.time = os::now();
      issued.started = recordEvent(true);
    });
    if (isTimed || command.handle() != nullptr || ++sinceEvent_ % tuning::kCommandsPerEvent == 0)
      issued.ended = recordEvent(issued.started != nullptr);
  } catch (...) {
    command.fail(runtime::currentFailure());
  }
  return issued;
}

CudaEvent* Commands::recordEvent(bool isTimed) {
  CudaEvent* event = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    if (std::vector<CudaEvent*>& spares = spareEvents_[isTimed ? 1 : 0]; !spares.empty()) {
      event = spares.back();
      spares.pop_back();
    }
  }
  if (event == nullptr) cuEventCreate(&event, isTimed ? 0 : kEventHasNoTiming);
  cuEventRecord(event, gpu_.stream());
  return event;
}

// Looks as far as the next event. Throws once a kernel has faulted.
std::size_t Commands::countFinished() {
  std::unique_lock lock(mutex_);
  const auto next = std::ranges::find_if(issued_, &Issued::ended);
  CudaEvent* event = next != issued_.end() ? next->ended : nullptr;
  const std::size_t count = next - issued_.begin() + (event != nullptr ? 1 : 0);
  lock.unlock();

  const Gpu::Current current(gpu_);
  const Result result =
      event != nullptr ? cuEventQuery.attempt(event) : cuStreamQuery.attempt(gpu_.stream());
  if (result == Result::NotReady) return 0;
  check(result, "a kernel or a transfer");
  if (event != nullptr) {
    lock.lock();
    const Issued last = issued_[count - 1];
    lock.unlock();
    if (last.started != nullptr) setTimes(last);
  }
  return count;
}

// Only the duration is the GPU's own. The start is the earliest that it can have been.
void Commands::setTimes(const Issued& issued) {
  float milliseconds = 0;
  const runtime::DefaultFloatingPoint mode;
  cuEventElapsedTime(&milliseconds, issued.started, issued.ended);
  const std::uint64_t started = std::max(issued.time, latestEnd_);
  latestEnd_ = started + static_cast<std::uint64_t>(milliseconds * 1e6);
  issued.command->setRunTimes(started, latestEnd_);
}

bool Commands::endFinished() noexcept {
  std::unique_lock lock(mutex_);
  if (isEnding_ || issued_.empty()) return false;
  isEnding_ = true;
  Command* oldest = issued_.front().command;
  lock.unlock();

  std::size_t count = 1;
  try {
    count = countFinished();
  } catch (...) {
    oldest->fail(runtime::currentFailure());
  }

  for (std::size_t left = count; left > 0; --left) {
    lock.lock();
    const Issued issued = issued_.front();
    issued_.pop_front();
    for (CudaEvent* event : {issued.started, issued.ended}) {
      if (event != nullptr) spareEvents_[issued.started != nullptr ? 1 : 0].push_back(event);
    }
    lock.unlock();
    issued.command->end();
    --unfinished_;
  }

  lock.lock();
  isEnding_ = false;
  return count != 0;
}

}  // namespace heddle::cuda
