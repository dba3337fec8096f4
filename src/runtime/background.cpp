#include "runtime/background.h"

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "os/fork.h"
#include "os/threads.h"
#include "runtime/error.h"

namespace heddle::runtime {
namespace {

thread_local bool isTaskThread = false;

class TaskThread {
 public:
  explicit TaskThread(const char* name) : name_(name) {}

  void post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (!started_) os::startThread(name_, [this] { serve(); });
    started_ = true;

    tasks_.push_back({std::move(task), os::now()});
    posted_.notify_one();
  }

  std::optional<std::uint64_t> busySince() {
    const std::scoped_lock lock(mutex_);
    return tasks_.empty() ? std::nullopt : std::optional(tasks_.front().postedAt);
  }

 private:
  struct Task {
    std::function<void()> work;
    std::uint64_t postedAt;
  };

  // The task stays in the list while it runs, so that `busySince` counts it.
  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !tasks_.empty(); });
    return std::exchange(tasks_.front().work, nullptr);
  }

  [[noreturn]] void serve() {
    isTaskThread = true;
    while (true) {
      try {
        next()();
      } catch (const std::exception& error) {
        log(error.what());
      }
      const std::scoped_lock lock(mutex_);
      tasks_.pop_front();
    }
  }

  const char* name_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> tasks_;
  bool started_ = false;
};

constexpr std::array kNames{"heddle-callback", "heddle-variants"};
constinit std::array<os::PerProcess<TaskThread>, kNames.size()> threads;

TaskThread& taskThread(Background thread) {
  const auto index = static_cast<std::size_t>(thread);
  return threads[index].get(kNames[index]);
}

}  // namespace

void runLater(Background thread, std::function<void()> task) {
  taskThread(thread).post(std::move(task));
}

std::optional<std::uint64_t> busySince(Background thread) {
  return taskThread(thread).busySince();
}

bool isBackgroundThread() {
  return isTaskThread;
}

}  // namespace heddle::runtime
