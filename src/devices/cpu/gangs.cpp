#include "devices/cpu/gangs.h"

#include <algorithm>

#include "os/machine.h"
#include "os/threads.h"
#include "runtime/error.h"

namespace heddle::cpu {

struct Gangs::Gang {
  ParallelLoop& loop;
  std::uint64_t count;
  // The threads that are working, apart from the one that started the gang.
  std::size_t members = 0;
  std::atomic<std::uint64_t> next = 0;

  void work() {
    for (std::uint64_t taken = next++; taken < count; taken = next++) {
      loop.run(taken, taken + 1);
    }
  }
};

void Gangs::run(ParallelLoop& loop, std::uint64_t count, std::size_t threads,
                const std::vector<int>& cores) {
  Gang gang{loop, count};
  // If a thread cannot be started the launch goes ahead, since most that may wait also finish with
  // fewer.
  try {
    recruit(gang, std::min(count, threads) - 1, cores);
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
  gang.work();

  std::unique_lock lock(mutex_);
  std::erase(vacancies_, &gang);
  memberLeft_.wait(lock, [&] { return gang.members == 0; });
}

void Gangs::stop() {
  const std::scoped_lock lock(mutex_);
  isStopped_ = true;
  hasVacancy_.notify_all();
}

void Gangs::recruit(Gang& gang, std::size_t members, const std::vector<int>& cores) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t member = 0; member < members; ++member) {
    if (idleThreads_ == vacancies_.size()) {
      os::startThread("heddle-gang", [gangs = shared_from_this(), cores] {
        os::confineThisThread(cores);
        gangs->serve();
      });
      ++idleThreads_;
    }
    vacancies_.push_back(&gang);
    hasVacancy_.notify_one();
  }
}

void Gangs::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    hasVacancy_.wait(lock, [&] { return !vacancies_.empty() || isStopped_; });
    if (isStopped_) return;

    Gang& gang = *vacancies_.back();
    vacancies_.pop_back();
    --idleThreads_;
    ++gang.members;

    lock.unlock();
    gang.work();
    lock.lock();

    ++idleThreads_;
    if (--gang.members == 0) memberLeft_.notify_all();
  }
}

}  // namespace heddle::cpu
