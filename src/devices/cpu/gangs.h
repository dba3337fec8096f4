// Gang scheduling, for launches whose groups may wait for each other. A gang has threads of its
// own, since those of the pool may all be busy with launches that are waiting too.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "devices/cpu/job.h"

namespace heddle::cpu {

class Gangs : public std::enable_shared_from_this<Gangs> {
 public:
  // Runs iterations [0, count) on up to `threads` threads, of which this is one. They keep to
  // `cores`, and take one iteration at a time, in ascending order.
  void run(ParallelLoop& loop, std::uint64_t count, std::size_t threads,
           const std::vector<int>& cores);

  // The threads end once they are idle.
  void stop();

 private:
  struct Gang;

  void recruit(Gang& gang, std::size_t members, const std::vector<int>& cores);
  void serve();

  std::mutex mutex_;
  std::condition_variable hasVacancy_;
  std::condition_variable memberLeft_;
  // An entry for each thread that a gang still wants. There are at least as many idle threads.
  std::vector<Gang*> vacancies_;
  std::size_t idleThreads_ = 0;
  bool isStopped_ = false;
};

}  // namespace heddle::cpu
