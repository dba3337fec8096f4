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

// False if the time ran out first.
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

thread_local Pool::Seat* Pool::heldSeat = nullptr;

// Holds the shared seat, if that was free.
class Pool::Tenancy {
 public:
  explicit Tenancy(Pool& pool) : pool_(pool) {
    if (pool.isConfined_ || heldSeat != nullptr || pool.isSharedSeatTaken_.exchange(true)) return;
    seat_ = heldSeat = &pool.seats_.front();
  }

  ~Tenancy() {
    if (seat_ == nullptr) return;

    if (Command* next = std::exchange(seat_->next, nullptr)) pool_.pushReady(*next);
    seat_->isBusy.store(false, std::memory_order_relaxed);
    heldSeat = nullptr;
    pool_.isSharedSeatTaken_ = false;
    if (pool_.hasWork()) pool_.alertDeputy();
  }

  Seat* seat() const { return seat_; }

 private:
  Pool& pool_;
  Seat* seat_ = nullptr;
};

Pool::Pool(const std::vector<int>& cores, bool isConfined)
    : cores_(cores), isConfined_(isConfined), seats_(cores.size()) {
  for (std::size_t index = 0; index < seats_.size(); ++index) {
    seats_[index].pool = this;
    seats_[index].index = index;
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
void Pool::startThread(std::size_t seat) {
  os::startThread("heddle-worker", [this, kept = shared_from_this(), seat] {
    try {
      for (const std::size_t next : {(2 * seat) + 1, (2 * seat) + 2}) {
        if (next < seats_.size()) startThread(next);
      }
    } catch (const std::exception& error) {
      runtime::log(error.what());
    }

    os::confineThisThread(isConfined_ ? std::span(cores_).subspan(seat, 1) : std::span(cores_));
    if (seat == 0 && !isConfined_) {
      deputize();
    } else {
      serve(seats_[seat]);
    }
  });
}

void Pool::stop() {
  isStopped_ = true;
  ++wakeUps_;
  os::wake(wakeUps_);
  alertDeputy();
  gangs_->stop();
}

void Pool::submit(Command& command) noexcept {
  Seat* seat = heldSeat;
  if (seat != nullptr && seat->pool == this && seat->acceptsNext && !seat->isInLoop) {
    seat->next = &command;
    seat->acceptsNext = false;
  } else {
    pushReady(command);
  }
}

void Pool::assist(const Command& awaited) {
  const Tenancy tenancy(*this);
  if (tenancy.seat() != nullptr) workUntilIdle(*tenancy.seat(), &awaited);
}

void Pool::share(Loop& loop, std::uint64_t first, std::uint64_t end, std::uint64_t grain) {
  if (seats_.size() == 1 || end - first <= grain) return loop.run(first, end);

  const Tenancy tenancy(*this);
  Seat* seat = heldSeat;
  if (seat == nullptr || seat->pool != this || seat->isInLoop) return loop.run(first, end);
  shareFrom(*seat, loop, first, end, grain);
}

void Pool::shareInOrder(Loop& loop, std::uint64_t count) {
  gangs_->run(loop, count, seats_.size(), cores_);
}

void Pool::shareFrom(Seat& seat, Loop& loop, std::uint64_t first, std::uint64_t end,
                     std::uint64_t grain) {
  Job& job = seat.job;
  job.open(loop, first, end, grain, seats_.size());
  setOpen(seat.index, true);
  wakeWorkers(
      std::min(runtime::divideRoundingUp(end - first, grain) - 1, tuning::kWakeUpsPerThread));

  seat.isInLoop = true;
  job.work(seat.index);
  seat.isInLoop = false;

  job.close();
  setOpen(seat.index, false);
  if (!spinUntil([&] { return !job.hasHelpers(); })) job.sleepUntilHelpersLeave();
}

void Pool::serve(Seat& seat) {
  heldSeat = &seat;
  while (!isStopped_) {
    workUntilIdle(seat, nullptr);

    const std::int32_t wakeUps = wakeUps_;
    ++sleepers_;
    if (!hasWork() && !isStopped_) os::sleepOn(wakeUps_, wakeUps);
    --sleepers_;
  }
}

// While there is activity it looks by the clock, which spares each enqueue the call to wake it.
void Pool::deputize() {
  while (!isStopped_) {
    std::int32_t state = Watching;
    if (deputy_.compare_exchange_strong(state, Asleep) || state == Asleep) {
      while (deputy_ == Asleep) {
        os::sleepOn(deputy_, Asleep);
      }
      if (seats_.size() > 1) os::sleepOn(deputy_, Alerted, tuning::kStandbyDelay);
    }

    deputy_ = Watching;
    if (!hasWork() || !standIn()) os::sleepOn(deputy_, deputy_, tuning::kStandbyPollPeriod);
  }
}

// Stays through the gaps between the commands of a batch, but leaves as soon as the batch is over:
// the application will want the seat back. False if the seat was taken.
bool Pool::standIn() {
  const Tenancy tenancy(*this);
  if (tenancy.seat() == nullptr) return false;

  const auto isOver = [&] {
    return !hasWork() &&
           std::ranges::none_of(seats_, [](const Seat& seat) { return seat.isBusy.load(); });
  };
  while (workOnce(*tenancy.seat(), nullptr) ||
         (spinUntil([&] { return hasWork() || isOver(); }) && hasWork())) {
  }
  return true;
}

void Pool::workUntilIdle(Seat& seat, const Command* awaited) {
  const auto isDone = [&] { return awaited != nullptr && awaited->hasEnded(); };
  while (!isDone() && spinUntil([&] { return isDone() || workOnce(seat, awaited); })) {
  }
}

// A waiting thread takes only work that it is waiting for. Any other might outlast the wait, or
// even depend on what that thread does next.
bool Pool::workOnce(Seat& seat, const Command* awaited) {
  Command* command = std::exchange(seat.next, nullptr);
  // A long chain of commands must not keep those of other queues waiting.
  const bool othersGoFirst = awaited == nullptr && firstReady_ != nullptr;
  if (command != nullptr && (othersGoFirst || !maySeize(*command, awaited))) {
    pushReady(*std::exchange(command, nullptr));
    seat.isBusy.store(false, std::memory_order_relaxed);
  }
  if (command == nullptr) command = takeReady(awaited);
  if (command == nullptr) return helpWithJob(seat, awaited);

  // What a native kernel makes ready must not wait until it returns.
  seat.acceptsNext = !command->callsApplication();
  seat.command = command;
  seat.isBusy.store(true, std::memory_order_relaxed);
  command->run();
  seat.isBusy.store(seat.next != nullptr, std::memory_order_relaxed);
  seat.command = nullptr;
  seat.acceptsNext = false;
  return true;
}

bool Pool::helpWithJob(Seat& seat, const Command* awaited) {
  for (std::size_t word = 0; word * kSeatsPerWord < seats_.size(); ++word) {
    for (std::uint64_t bits = openJobs_[word]; bits != 0; bits &= bits - 1) {
      Seat& owner = seats_[(word * kSeatsPerWord) + std::countr_zero(bits)];
      if (!owner.job.join()) continue;

      const bool isWanted =
          awaited == nullptr || (owner.command != nullptr && awaited->needs(*owner.command));
      if (isWanted) {
        wakeWorkers(tuning::kWakeUpsPerThread);
        seat.isInLoop = true;
        owner.job.work(seat.index);
        seat.isInLoop = false;
        owner.job.close();
        setOpen(owner.index, false);
      }
      owner.job.leave();
      if (isWanted) return true;
    }
  }
  return false;
}

bool Pool::maySeize(const Command& command, const Command* awaited) {
  return awaited == nullptr || (awaited->needs(command) && !command.avoidsCaller());
}

Command* Pool::takeReady(const Command* awaited) {
  if (firstReady_.load(std::memory_order_relaxed) == nullptr) return nullptr;

  const std::unique_lock lock(readyMutex_, std::try_to_lock);
  Command* command = firstReady_.load(std::memory_order_relaxed);
  if (!lock || command == nullptr || !maySeize(*command, awaited)) return nullptr;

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

void Pool::setOpen(std::size_t seat, bool isOpen) {
  std::atomic<std::uint64_t>& word = openJobs_[seat / kSeatsPerWord];
  const std::uint64_t bit = std::uint64_t{1} << (seat % kSeatsPerWord);
  if (isOpen) {
    word |= bit;
  } else if ((word & bit) != 0) {
    word &= ~bit;
  }
}

bool Pool::hasWork() const {
  const auto words =
      std::span(openJobs_).first(runtime::divideRoundingUp(seats_.size(), kSeatsPerWord));
  return firstReady_ != nullptr || std::ranges::any_of(words, [](auto& word) { return word != 0; });
}

void Pool::wakeWorkers(std::uint64_t count) {
  if (sleepers_ != 0) {
    ++wakeUps_;
    os::wake(wakeUps_, static_cast<int>(count));
  }
  if (!isConfined_ && !isSharedSeatTaken_) alertDeputy();
}

void Pool::alertDeputy() {
  if (deputy_ != Alerted && deputy_.exchange(Alerted) == Asleep) os::wake(deputy_);
}

}  // namespace heddle::cpu
