// The commands of one GPU, from when they are ready until they end. docs/gpu.md explains the
// design.
//
// A command is issued into the GPU's stream, and then its queue hands over the next at once. Any
// thread issues and ends commands: the one that enqueues, one that waits, or else the GPU's
// watcher.
#pragma once

#include <deque>
#include <mutex>

#include "devices/cuda/gpu.h"
#include "runtime/queue.h"

namespace heddle::cuda {

class Commands {
 public:
  explicit Commands(Gpu& gpu) : gpu_(gpu) {}

  // Starts the watcher unless it is running. Throws.
  void start();
  void submit(runtime::Command& command) noexcept;
  void assist(const runtime::Command& awaited);

 private:
  enum class Role : std::uint8_t { Submitter, Waiter, Watcher };

  struct Issued {
    runtime::Command* command = nullptr;
    // Only a command whose end the application can see has an event, and only a profiled one both.
    CudaEvent* started = nullptr;
    CudaEvent* ended = nullptr;
    std::uint64_t time = 0;
  };

  // These return whether they did anything.
  bool issueReady(Role role) noexcept;
  bool endFinished() noexcept;

  bool mayIssue(const runtime::Command& command, Role role) const;
  Issued issue(runtime::Command& command) noexcept;
  CudaEvent* recordEvent(bool isTimed);
  std::size_t countFinished();
  void setTimes(const Issued& issued);
  void watch();

  Gpu& gpu_;
  std::atomic<bool> isStarted_ = false;

  // One thread at a time issues, and one ends. Neither holds the lock while it does.
  std::mutex mutex_;
  bool isIssuing_ = false;
  bool isEnding_ = false;
  std::deque<runtime::Command*> ready_;
  std::deque<Issued> issued_;
  // The first holds events without timing.
  std::array<std::vector<CudaEvent*>, 2> spareEvents_;

  unsigned sinceEvent_ = 0;
  std::uint64_t latestEnd_ = 0;
  std::atomic<std::int32_t> unfinished_ = 0;
  std::atomic<std::int32_t> waiters_ = 0;
  std::atomic<bool> isWatcherAsleep_ = false;
  std::atomic<bool> hasSubmitterIssued_ = false;
};

}  // namespace heddle::cuda
