// Threads, sleeping and time, in the manner of a guest in another program's process.
#pragma once

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace heddle::runtime {

// Nanoseconds on the clock of profiling and of the timer queries.
std::uint64_t now();

// A detached thread that receives none of the application's signals.
void startThread(const char* name, std::function<void()> body);

// Sleeps unless `word` has stopped being `expected`. May return early.
void sleepOn(const std::atomic<std::int32_t>& word, std::int32_t expected,
             std::optional<std::chrono::nanoseconds> timeout = {});
void wake(const std::atomic<std::int32_t>& word, int sleepers = INT_MAX);

// Changes in the child of each fork.
std::uint32_t forkGeneration();

// State that belongs to threads or to another process, which a fork does not copy. The child leaves
// its parent's instance untouched, locks and all, and makes a new one.
template <typename T>
class PerProcess {
 public:
  template <typename... Arguments>
  T& get(const Arguments&... arguments) {
    Instance* current = instance_.load(std::memory_order_acquire);
    if (isOurs(current)) return *current->value;

    auto fresh = std::make_unique<Instance>();
    fresh->value = std::make_shared<T>(arguments...);
    if (instance_.compare_exchange_strong(current, fresh.get())) current = fresh.release();
    return *current->value;
  }

  // There is no destructor, since exit handlers may still use a static instance.
  std::shared_ptr<T> take() {
    Instance* current = instance_.exchange(nullptr);
    return isOurs(current) ? std::unique_ptr<Instance>(current)->value : nullptr;
  }

 private:
  struct Instance {
    std::uint32_t generation = forkGeneration();
    std::shared_ptr<T> value;
  };

  static bool isOurs(const Instance* instance) {
    return instance != nullptr && instance->generation == forkGeneration();
  }

  std::atomic<Instance*> instance_ = nullptr;
};

}  // namespace heddle::runtime
