// Queues and their commands. docs/scheduler.md explains who runs a command, and when.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/event.h"
#include "runtime/profile.h"
#include "runtime/settings.h"

namespace heddle::runtime {

class Command;

class Queue : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Queue;

  using PropertyList = std::vector<cl_queue_properties>;

  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        PropertyList propertyList);
  ~Queue() override;

  Device& device() const { return *device_; }
  cl_command_queue_properties properties() const { return properties_; }
  void setProperties(cl_command_queue_properties properties);
  const PropertyList& propertyList() const { return propertyList_; }
  bool isOnDevice() const { return (properties_ & CL_QUEUE_ON_DEVICE) != 0; }
  bool isInOrder() const { return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

  // The command may have ended by the time this returns.
  void enqueue(Command& command, std::span<const Ref<Event>> waitList);

  void finish();

  // Waits for those commands of the context's queues that may access `block`.
  static void finishUsersOf(const SharedBlock& block, Context& context);

  // Few applications keep a kernel's event, so a command that could not do its work also fails
  // those that follow it in the queue. That ends with clFinish, or once the application has seen a
  // failure and enqueues something other than a read. Reads do not count, since some libraries
  // simply try them again.
  void noteFailureReported() { isFailureReported_ = failure_ != CL_COMPLETE; }
  // Returns the code of that failure, or CL_COMPLETE if there was none.
  cl_int clearFailure();

 private:
  friend class Command;

  // Ends the command, and returns the one that was waiting for it to leave the queue, if any.
  Command* retire(Command& command, cl_int status);

  void checkNotCutOffByFork() const;
  void countDownAfterCallbacks() noexcept;
  void awaitCallbacks() const;

  Ref<Device> device_;
  std::atomic<cl_command_queue_properties> properties_;
  PropertyList propertyList_;

  // The commands that have not ended form a list, from the oldest to `newest_`.
  std::mutex mutex_;
  Command* newest_ = nullptr;
  Command* barrier_ = nullptr;

  // The fork generation in which those commands were enqueued.
  static constexpr std::int64_t kIdle = -1;
  std::atomic<std::int64_t> busyGeneration_ = kIdle;

  // Counts the commands that have ended but whose callbacks have not yet returned.
  std::atomic<std::int32_t> pendingCallbacks_ = 0;

  std::atomic<cl_int> failure_ = CL_COMPLETE;
  std::atomic<bool> isFailureReported_ = false;
};

// A command is its own event. This class itself serves for commands that do no work, such as
// markers and mappings.
class Command : public Event {
 public:
  struct Times {
    std::uint64_t queued, submitted, started, ended;
  };

  Command(Queue& queue, cl_command_type type);

  Queue* queue() const final { return queue_.get(); }
  cl_int wait() final;

  // Holds nothing unless its queue was profiling.
  const std::optional<Times>& times() const { return times_; }

  // Whether this command cannot end before `other`, which is ready to run, has.
  bool needs(const Command& other) const;

  // Whether it runs code of the application, which may not expect to run inside its own call.
  bool callsApplication() const;

  // Whether only the device's own threads may run it. This may be asked only before it starts.
  virtual bool avoidsCaller() const { return callsApplication(); }

  // These record, before the enqueue, that the command may access the shared allocation which
  // `pointer` points into, or any at all. Freeing that allocation then waits for the command.
  void noteAccess(const void* pointer);
  void noteAccessAnywhere() { accessesAnywhere_ = true; }

  // Called when one of its dependencies has ended. The last call submits it to the device.
  void unblock(bool hasFailed) noexcept;

  // Does the work and ends the event. The command may be gone afterwards.
  void run() noexcept;

  // The device links its commands that are ready through this.
  Command* nextReady = nullptr;

 protected:
  // Whether it takes less time to run than to hand to another thread.
  virtual bool isBrief() const { return true; }
  // Whether a brief command does run inside the call that enqueues it. This is asked last, since it
  // counts the optimization as fired.
  virtual bool claimsCaller() { return isEnabled("caller-runs"); }
  // Does what must precede the work, and does not count toward its profiled time.
  virtual void prepare() {}
  virtual void execute(Device& /*device*/) {}
  virtual Activity activity() const { return transferActivity(type(), 0); }

  // Releases what the work needed, since the application may keep the event for much longer.
  virtual void releaseResources() {}

 private:
  friend class Queue;

  bool mayAccess(const SharedBlock& block) const;
  void waitFor(Event& event) noexcept;
  void becomeReady() noexcept;
  void executeAndRecord();
  void deliver(Callback callback, cl_int status) final;

  Ref<Queue> queue_;
  std::optional<Times> times_;
  std::atomic<std::uint32_t> blockers_ = 1;
  std::atomic<cl_int> outcome_ = CL_COMPLETE;

  std::vector<const void*> accessed_;
  bool accessesAnywhere_ = false;

  bool followsAllEarlier_ = false;
  Command* earlier_ = nullptr;
  Command* later_ = nullptr;
};

// A command whose work is a function of the device. The function keeps alive what it works on.
template <typename Work>
class WorkCommand final : public Command {
 public:
  WorkCommand(Queue& queue, cl_command_type type, std::size_t bytesTouched, Work work)
      : Command(queue, type), bytesTouched_(bytesTouched), work_(std::move(work)) {}

 private:
  bool isBrief() const override { return bytesTouched_ <= queue()->device().briefTransferSize(); }
  void execute(Device& device) override { (*work_)(device); }
  Activity activity() const override { return transferActivity(type(), bytesTouched_); }
  void releaseResources() override { work_.reset(); }

  std::size_t bytesTouched_;
  std::optional<Work> work_;
};

}  // namespace heddle::runtime
