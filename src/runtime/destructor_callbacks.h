#pragma once

#include <forward_list>
#include <functional>
#include <mutex>

namespace heddle::runtime {

// Calls its functions as it is destroyed, the newest first.
class DestructorCallbacks {
 public:
  ~DestructorCallbacks() {
    for (const auto& callback : callbacks_) {
      callback();
    }
  }

  void add(std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_front(std::move(callback));
  }

 private:
  std::mutex mutex_;
  std::forward_list<std::function<void()>> callbacks_;
};

}  // namespace heddle::runtime
