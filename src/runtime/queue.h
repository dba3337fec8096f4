// Queues and their commands. docs/scheduler.md explains who runs a command, and when.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/error.h"
#include "runtime/event.h"
#include "runtime/operation.h"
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

// One run of an operation, and its event. This class itself serves for commands that do no work.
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

  // This may be used only until the command ends.
  virtual const Operation& operation() const;

  // Whether this command cannot end before `other`, which is ready to run, has.
  bool needs(const Command& other) const;

  bool callsApplication() const;

  // Called when one of its dependencies has ended. The last call submits it to the device.
  void unblock(bool hasFailed) noexcept;

  // A device that has been given the command calls these. The first hands it the work, unless a
  // dependency failed. The second is due once the work is done, and the command may be gone then.
  void start(const std::function<void()>& whenPrepared = nullptr) noexcept;
  void end() noexcept;

  // Between the two, a device that does its work in order may ask for the queue's next command,
  // without waiting for this one to end. It must then end them in order too.
  void passOn() noexcept;

  // For a device whose work runs after `start` has returned: when it ran, or why it failed.
  void setRunTimes(std::uint64_t started, std::uint64_t ended);
  void fail(const Failure& failure) noexcept;

  // The device links its commands that are ready through this.
  Command* nextReady = nullptr;

 protected:
  // The application may keep the event for much longer than the operation is needed.
  virtual void releaseOperation() {}

 private:
  friend class Queue;

  void waitFor(Event& event) noexcept;
  void becomeReady() noexcept;

  void deliver(Callback callback, cl_int status) final;

  Ref<Queue> queue_;
  std::optional<Times> times_;
  std::atomic<std::uint32_t> blockers_ = 1;
  std::atomic<cl_int> outcome_ = CL_COMPLETE;
  SharedUse sharedUse_;

  bool followsAllEarlier_ = false;
  bool isPassedOn_ = false;
  Command* earlier_ = nullptr;
  Command* later_ = nullptr;
};

// A command that holds its operation, which saves an allocation.
template <typename Work>
class CommandOf final : public Command {
 public:
  template <typename... Arguments>
  CommandOf(Queue& queue, cl_command_type type, Arguments&&... arguments)
      : Command(queue, type), work_(std::in_place, std::forward<Arguments>(arguments)...) {}

  const Operation& operation() const override { return *work_; }

 private:
  void releaseOperation() override { work_.reset(); }

  std::optional<Work> work_;
};

}  // namespace heddle::runtime
