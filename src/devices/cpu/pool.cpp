#include "devices/cpu/pool.h"

#include <algorithm>
#include <bit>
#include <thread>

#include "devices/cpu/processor.h"
#include "devices/cpu/tuning.h"
#include "os/machine.h"
#include "os/threads.h"
#include "runtime/allocation.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

using runtime::Command;

// Returns false if the time ran out first.
template <typename Condition>
bool spinUntil(Condition isMet) {
  for (std::uint64_t start = 0;;) {
    for (int check = 0; check < tuning::kChecksPerClockReading; ++check) {
      if (isMet()) return true;
      spinPause();
    }

    const std::uint64_t time = os::now();
    if (start == 0) start = time;
    if (time - start > tuning::kSpinNanoseconds) return false;
    if (time - start > tuning::kYieldAfterNanoseconds) std::this_thread::yield();
  }
}

}  // namespace

thread_local Pool::WorkerSlot* Pool::heldSlot = nullptr;

// Holds the shared slot for as long as it lives, if that slot was free.
class Pool::SharedSlotClaim {
 public:
  explicit SharedSlotClaim(Pool& pool) : pool_(pool) {
    if (pool.isConfined_ || heldSlot != nullptr || pool.isSharedSlotTaken_.exchange(true)) return;
    slot_ = heldSlot = &pool.slots_.front();
  }

  ~SharedSlotClaim() {
    if (slot_ == nullptr) return;

    if (Command* next = std::exchange(slot_->next, nullptr)) pool_.pushReady(*next);
    slot_->isBusy.store(false, std::memory_order_relaxed);
    heldSlot = nullptr;
    pool_.isSharedSlotTaken_ = false;
    if (pool_.hasWork()) pool_.alertStandby();
  }

  WorkerSlot* slot() const { return slot_; }

 private:
  Pool& pool_;
  WorkerSlot* slot_ = nullptr;
};

Pool::Pool(const std::vector<int>& cores, bool isConfined)
    : cores_(cores), isConfined_(isConfined), slots_(cores.size()) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    slots_[index].pool = this;
    slots_[index].index = index;
  }
}

void Pool::start() {
  if (isStarted_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(startMutex_);
  if (isStarted_) return;

  // A new thread inherits its creator's mask, which may be narrower than that of the process.
  if (!isConfined_) cores_ = os::allowedCores();
  startThread(0);
  isStarted_ = true;
}

// Each thread starts two more, so that the first command does not wait for hundreds. The work of
// one that cannot be started gets stolen.
void Pool::startThread(std::size_t slot) {
  os::startThread("heddle-worker", [this, kept = shared_from_this(), slot] {
    try {
      for (const std::size_t next : {(2 * slot) + 1, (2 * slot) + 2}) {
        if (next < slots_.size()) startThread(next);
      }
    } catch (const std::exception& error) {
      runtime::log(error.what());
    }

    os::confineThisThread(isConfined_ ? std::span(cores_).subspan(slot, 1) : std::span(cores_));
    if (slot == 0 && !isConfined_) {
      serveAsStandby();
    } else {
      serve(slots_[slot]);
    }
  });
}

void Pool::stop() {
  isStopped_ = true;
  ++wakeUps_;
  os::wake(wakeUps_);
  alertStandby();
  gangs_->stop();
}

void Pool::submit(Command& command) noexcept {
  WorkerSlot* slot = heldSlot;
  if (slot != nullptr && slot->pool == this && slot->acceptsNext && !slot->isInLoop) {
    slot->next = &command;
    slot->acceptsNext = false;
  } else {
    pushReady(command);
  }
}

void Pool::assist(const Command& awaited) {
  const SharedSlotClaim claim(*this);
  if (claim.slot() != nullptr) workUntilIdle(*claim.slot(), &awaited);
}

void Pool::share(ParallelLoop& loop, std::uint64_t first, std::uint64_t end, std::uint64_t grain) {
  if (slots_.size() == 1 || end - first <= grain) return loop.run(first, end);

  const SharedSlotClaim claim(*this);
  WorkerSlot* slot = heldSlot;
  if (slot == nullptr || slot->pool != this || slot->isInLoop) return loop.run(first, end);
  shareFrom(*slot, loop, first, end, grain);
}

void Pool::shareInOrder(ParallelLoop& loop, std::uint64_t count) {
  gangs_->run(loop, count, slots_.size(), cores_);
}

void Pool::shareFrom(WorkerSlot& slot, ParallelLoop& loop, std::uint64_t first, std::uint64_t end,
                     std::uint64_t grain) {
  Job& job = slot.job;
  job.open(loop, first, end, grain, slots_.size());
  setOpen(slot.index, true);
  wakeWorkers(
      std::min(runtime::divideRoundingUp(end - first, grain) - 1, tuning::kWakeUpsPerThread));

  slot.isInLoop = true;
  job.work(slot.index);
  slot.isInLoop = false;

  job.close();
  setOpen(slot.index, false);
  if (!spinUntil([&] { return !job.hasHelpers(); })) job.sleepUntilHelpersLeave();
}

void Pool::serve(WorkerSlot& slot) {
  heldSlot = &slot;
  while (!isStopped_) {
    workUntilIdle(slot, nullptr);

    const std::int32_t wakeUps = wakeUps_;
    ++sleepers_;
    if (!hasWork() && !isStopped_) os::sleepOn(wakeUps_, wakeUps);
    --sleepers_;
  }
}

// While commands keep coming the standby worker polls on a timer, which spares each enqueue the
// system call that would wake it.
void Pool::serveAsStandby() {
  while (!isStopped_) {
    std::int32_t state = Watching;
    if (standby_.compare_exchange_strong(state, Asleep) || state == Asleep) {
      while (standby_ == Asleep) {
        os::sleepOn(standby_, Asleep);
      }
      if (slots_.size() > 1) os::sleepOn(standby_, Alerted, tuning::kStandbyDelay);
    }

    standby_ = Watching;
    if (!hasWork() || !workInSharedSlot())
      os::sleepOn(standby_, standby_, tuning::kStandbyPollPeriod);
  }
}

// Keeps the slot through the gaps between the commands of a batch, but gives it up as soon as the
// batch is over, since the application will want it back. Returns false if the slot was taken.
bool Pool::workInSharedSlot() {
  const SharedSlotClaim claim(*this);
  if (claim.slot() == nullptr) return false;

  const auto isOver = [&] {
    return !hasWork() &&
           std::ranges::none_of(slots_, [](const WorkerSlot& slot) { return slot.isBusy.load(); });
  };
  while (workOnce(*claim.slot(), nullptr) ||
         (spinUntil([&] { return hasWork() || isOver(); }) && hasWork())) {
  }
  return true;
}

void Pool::workUntilIdle(WorkerSlot& slot, const Command* awaited) {
  const auto isDone = [&] { return awaited != nullptr && awaited->hasEnded(); };
  while (!isDone() && spinUntil([&] { return isDone() || workOnce(slot, awaited); })) {
  }
}

// A waiting thread takes only work that it is waiting for. Any other might outlast the wait, or
// even depend on what that thread does next.
bool Pool::workOnce(WorkerSlot& slot, const Command* awaited) {
  Command* command = std::exchange(slot.next, nullptr);
  // A long chain of commands must not keep those of other queues waiting.
  const bool othersGoFirst = awaited == nullptr && firstReady_ != nullptr;
  if (command != nullptr && (othersGoFirst || !mayRun(*command, awaited))) {
    pushReady(*std::exchange(command, nullptr));
    slot.isBusy.store(false, std::memory_order_relaxed);
  }
  if (command == nullptr) command = takeReady(awaited);
  if (command == nullptr) return helpWithJob(slot, awaited);

  // A native kernel may run for long, so a command that it makes ready must go to another thread.
  slot.acceptsNext = !command->callsApplication();
  slot.command = command;
  slot.isBusy.store(true, std::memory_order_relaxed);
  command->start();
  command->end();
  slot.isBusy.store(slot.next != nullptr, std::memory_order_relaxed);
  slot.command = nullptr;
  slot.acceptsNext = false;
  return true;
}

bool Pool::helpWithJob(WorkerSlot& slot, const Command* awaited) {
  for (std::size_t word = 0; word * kSlotsPerWord < slots_.size(); ++word) {
    for (std::uint64_t bits = openJobs_[word]; bits != 0; bits &= bits - 1) {
      WorkerSlot& owner = slots_[(word * kSlotsPerWord) + std::countr_zero(bits)];
      if (!owner.job.join()) continue;

      const bool isWanted =
          awaited == nullptr || (owner.command != nullptr && awaited->needs(*owner.command));
      if (isWanted) {
        wakeWorkers(tuning::kWakeUpsPerThread);
        slot.isInLoop = true;
        owner.job.work(slot.index);
        slot.isInLoop = false;
        owner.job.close();
        setOpen(owner.index, false);
      }
      owner.job.leave();
      if (isWanted) return true;
    }
  }
  return false;
}

bool Pool::mayRun(const Command& command, const Command* awaited) {
  return awaited == nullptr || (awaited->needs(command) && !command.operation().avoidsCaller());
}

Command* Pool::takeReady(const Command* awaited) {
  if (firstReady_.load(std::memory_order_relaxed) == nullptr) return nullptr;

  const std::unique_lock lock(readyMutex_, std::try_to_lock);
  Command* command = firstReady_.load(std::memory_order_relaxed);
  if (!lock || command == nullptr || !mayRun(*command, awaited)) return nullptr;

  firstReady_.store(command->nextReady, std::memory_order_relaxed);
  if (command->nextReady == nullptr) lastReady_ = nullptr;
  return command;
}

void Pool::pushReady(Command& command) {
  {
    const std::scoped_lock lock(readyMutex_);
    if (lastReady_ == nullptr) {
      firstReady_ = &command;
    } else {
      lastReady_->nextReady = &command;
    }
    lastReady_ = &command;
  }
  wakeWorkers(1);
}

void Pool::setOpen(std::size_t slot, bool isOpen) {
  std::atomic<std::uint64_t>& word = openJobs_[slot / kSlotsPerWord];
  const std::uint64_t bit = std::uint64_t{1} << (slot % kSlotsPerWord);
  if (isOpen) {
    word |= bit;
  } else if ((word & bit) != 0) {
    word &= ~bit;
  }
}

bool Pool::hasWork() const {
  const auto words =
      std::span(openJobs_).first(runtime::divideRoundingUp(slots_.size(), kSlotsPerWord));
  return firstReady_ != nullptr || std::ranges::any_of(words, [](auto& word) { return word != 0; });
}

void Pool::wakeWorkers(std::uint64_t count) {
  if (sleepers_ != 0) {
    ++wakeUps_;
    os::wake(wakeUps_, static_cast<int>(count));
  }
  if (!isConfined_ && !isSharedSlotTaken_) alertStandby();
}

void Pool::alertStandby() {
  if (standby_ != Alerted && standby_.exchange(Alerted) == Asleep) os::wake(standby_);
}

}  // namespace heddle::cpu
