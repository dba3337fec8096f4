#include "runtime/background.h"

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "runtime/error.h"
#include "runtime/threads.h"

namespace heddle::runtime {
namespace {

thread_local bool isTaskThread = false;

class TaskThread {
 public:
  explicit TaskThread(const char* name) : name_(name) {}

  void post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (!started_) startThread(name_, [this] { serve(); });
    started_ = true;

    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }

 private:
  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  [[noreturn]] void serve() {
    isTaskThread = true;
    while (true) {
      try {
        next()();
      } catch (const std::exception& error) {
        log(error.what());
      }
    }
  }

  const char* name_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  bool started_ = false;
};

constexpr std::array kNames{"heddle-callback", "heddle-variants"};
constinit std::array<PerProcess<TaskThread>, kNames.size()> threads;

}  // namespace

void runLater(Background thread, std::function<void()> task) {
  const auto index = static_cast<std::size_t>(thread);
  threads[index].get(kNames[index]).post(std::move(task));
}

bool isBackgroundThread() {
  return isTaskThread;
}

}  // namespace heddle::runtime
