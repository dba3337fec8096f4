#include "runtime/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <ctime>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

// Callbacks and native kernels run here too, and expect the stack of an ordinary thread.
constexpr std::size_t kStackSize = 8 << 20;
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

constinit std::atomic<std::uint32_t> forks = 0;

[[gnu::constructor]] void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
}

struct ThreadStart {
  const char* name;
  std::function<void()> body;
};

void* runThread(void* argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  start->body();
  return nullptr;
}

// A fault must still reach the application's crash handler.
sigset_t signalsFromOutside() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
    sigdelset(&signals, fault);
  }
  return signals;
}

}  // namespace

std::uint64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * kNanosecondsPerSecond) + time.tv_nsec;
}

void startThread(const char* name, std::function<void()> body) {
  auto start = std::make_unique<ThreadStart>(ThreadStart{name, std::move(body)});
  const sigset_t blocked = signalsFromOutside();

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setsigmask_np(&attributes, &blocked);

  pthread_t thread{};
  ThreadStart* handedOver = start.release();
  const int error = pthread_create(&thread, &attributes, runThread, handedOver);
  pthread_attr_destroy(&attributes);

  if (error == 0) return;
  start.reset(handedOver);
  fail(CL_OUT_OF_RESOURCES, "cannot start a thread: {}", strerrordesc_np(error));
}

void sleepOn(const std::atomic<std::int32_t>& word, std::int32_t expected,
             std::optional<std::chrono::nanoseconds> timeout) {
  const std::int64_t nanoseconds = timeout ? timeout->count() : 0;
  const timespec time{nanoseconds / kNanosecondsPerSecond, nanoseconds % kNanosecondsPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout ? &time : nullptr);
}

void wake(const std::atomic<std::int32_t>& word, int sleepers) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, sleepers);
}

std::uint32_t forkGeneration() {
  return forks.load(std::memory_order_relaxed);
}

}  // namespace heddle::runtime
