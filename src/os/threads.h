// Threads, sleeping and time, without disturbing the application whose process this is.
#pragma once

#include <atomic>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace heddle::os {

// Nanoseconds on the clock of profiling and of the timer queries.
std::uint64_t now();

// Starts a detached thread that receives none of the application's signals. Throws Error.
void startThread(const char* name, std::function<void()> body);

// A futex wait: sleeps unless `word` has stopped being `expected`. It may return early.
void sleepOn(const std::atomic<std::int32_t>& word, std::int32_t expected,
             std::optional<std::chrono::nanoseconds> timeout = {});
void wake(const std::atomic<std::int32_t>& word, int sleepers = INT_MAX);

// The number by which tools such as perf know the calling thread.
int threadId();

// Whether the calling thread has that much stack left.
bool hasStack(std::size_t size);

// A pointer for each thread, which is destroyed when its thread ends. Throws std::bad_alloc.
class ThreadKey {
 public:
  explicit ThreadKey(void (*destroy)(void*));

  void* get() const;
  void set(void* value) const;

 private:
  unsigned key_ = 0;
};

bool isMainThread();

// The calling thread's instance of T. Unlike a thread_local, that of the main thread is still there
// when exit handlers run.
template <typename T>
T& perThread() {
  static const ThreadKey key([](void* value) { delete static_cast<T*>(value); });
  if (void* existing = key.get()) return *static_cast<T*>(existing);

  auto created = std::make_unique<T>();
  key.set(created.get());
  return *created.release();
}

}  // namespace heddle::os
