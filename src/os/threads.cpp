#include "os/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <cfenv>
#include <csignal>
#include <ctime>
#include <new>

#include "os/error.h"

namespace heddle::os {
namespace {

// Callbacks and native kernels run here too, and expect the stack of an ordinary thread.
constexpr std::size_t kStackSize = 8 << 20;
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

struct ThreadStart {
  const char* name;
  std::function<void()> body;
  const void* threadVector = nullptr;  // Only for a leak checker to find.
};

using SharedStart = std::shared_ptr<ThreadStart>;

// The C library points to the second entry of a thread's vector of thread-local blocks, and
// Memcheck would take the vector for "possibly lost". That pointer is where the thread pointer
// leads, or a word on if the thread's descriptor starts there.
const void* threadVectorOf(pthread_t thread) {
  constexpr std::size_t kEntrySize = 2 * sizeof(void*);
  const auto distance = reinterpret_cast<pthread_t>(__builtin_thread_pointer()) - pthread_self();
  return reinterpret_cast<const std::byte* const*>(thread + distance)[distance == 0 ? 1 : 0] -
         kEntrySize;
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

void* runThread(void* argument) {
  const std::unique_ptr<SharedStart> held(static_cast<SharedStart*>(argument));
  const SharedStart& start = *held;
  const sigset_t blocked = signalsFromOutside();
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  pthread_setname_np(pthread_self(), start->name);
  // A new thread has its creator's rounding mode and traps.
  std::fesetenv(FE_DFL_ENV);
  start->body();
  return nullptr;
}

struct Stack {
  std::uintptr_t lowest = 0;
  std::size_t size = 0;
};

Stack findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};

  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), size};
}

}  // namespace

std::uint64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * kNanosecondsPerSecond) + time.tv_nsec;
}

void startThread(const char* name, std::function<void()> body) {
  const auto start = std::make_shared<ThreadStart>(ThreadStart{name, std::move(body)});
  auto held = std::make_unique<SharedStart>(start);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);

  // The thread starts with this one's mask.
  const sigset_t blocked = signalsFromOutside();
  sigset_t own;
  pthread_sigmask(SIG_BLOCK, &blocked, &own);

  pthread_t thread{};
  SharedStart* handedOver = held.release();
  const int error = pthread_create(&thread, &attributes, runThread, handedOver);
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  pthread_attr_destroy(&attributes);

  if (error != 0) {
    held.reset(handedOver);
    throw Error("cannot start a thread", error);
  }
  if (RUNNING_ON_VALGRIND != 0) start->threadVector = threadVectorOf(thread);
  pthread_detach(thread);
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

int threadId() {
  return static_cast<int>(syscall(SYS_gettid));
}

bool hasStack(std::size_t size) {
  static thread_local const Stack stack = findStack();

  // A fiber runs on a stack of its own, of which nothing is known.
  const auto left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  return left >= size && left <= stack.size;
}

ThreadKey::ThreadKey(void (*destroy)(void*)) {
  if (pthread_key_create(&key_, destroy) != 0) throw std::bad_alloc();
}

void* ThreadKey::get() const {
  return pthread_getspecific(key_);
}

void ThreadKey::set(void* value) const {
  if (pthread_setspecific(key_, value) != 0) throw std::bad_alloc();
}

bool isMainThread() {
  return syscall(SYS_gettid) == getpid();
}

}  // namespace heddle::os
