// The application may fork at any time, and the child inherits all memory but only one thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace heddle::os {

// Runs `before` in the parent ahead of each fork, and `after` in both processes behind it.
void runAroundForks(void (*before)(), void (*after)());

// Makes each fork wait for `mutex`, so that the child finds it free and what it guards consistent.
template <std::mutex& mutex>
void holdAcrossForks() {
  runAroundForks([] { mutex.lock(); }, [] { mutex.unlock(); });
}

// A number that is higher in the child of a fork than in its parent.
std::uint32_t forkGeneration();

// Holds state that depends on threads or on another process, which a fork does not copy. The child
// leaves its parent's instance untouched, locks and all, and makes a new one.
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

}  // namespace heddle::os
