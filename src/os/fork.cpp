#include "os/fork.h"

#include <pthread.h>

namespace heddle::os {
namespace {

constinit std::atomic<std::uint32_t> forks = 0;

[[gnu::constructor]] void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

}  // namespace

void runAroundForks(void (*before)(), void (*after)()) {
  pthread_atfork(before, after, after);
}

std::uint32_t forkGeneration() {
  return forks.load(std::memory_order_relaxed);
}

}  // namespace heddle::os
