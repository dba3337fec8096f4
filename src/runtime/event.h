#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/context.h"

namespace heddle::runtime {

class Queue;

class Event : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Event;

  using Callback = std::function<void(cl_int status)>;

  cl_command_type type() const { return type_; }
  virtual Queue* queue() const { return nullptr; }

  cl_int status() const { return status_.load(); }
  bool hasEnded() const { return status() <= CL_COMPLETE; }

  // Returns the final status.
  virtual cl_int wait();

  // Returns `status`, and notes that the application is about to see it. See
  // Queue::noteFailureReported.
  cl_int reportStatus(cl_int status) const;

  // Calls `callback` once the status is `status` or later: here and now, if it already is.
  void whenReached(cl_int status, Callback callback);

  // Makes `command` wait until this event ends. Returns false if it already has.
  bool addDependant(Command& command);

 protected:
  Event(Context& context, cl_command_type type, cl_int status)
      : ContextObject(context), type_(type), status_(status) {}

  // Each change of status takes both calls. Only the first may happen under a lock, since the
  // second runs callbacks.
  void setStatus(cl_int status) { status_.store(status); }
  void announce(cl_int status) noexcept;

  bool hasHadCallbacks() const { return hasHadCallbacks_; }
  virtual void deliver(Callback callback, cl_int status) = 0;

  // Runs the callback on the background thread for callbacks.
  void callLater(Callback callback, cl_int status);
  // Runs the callback on this thread, unless that is already deep in callbacks that set off each
  // other.
  void callNow(Callback callback, cl_int status);

 private:
  cl_command_type type_;
  std::atomic<cl_int> status_;
  // Most events have neither sleepers nor callbacks nor dependants, and skip the lock.
  std::atomic<bool> hasSleepers_ = false;
  std::atomic<bool> isObserved_ = false;
  std::atomic<bool> hasHadCallbacks_ = false;

  std::mutex mutex_;
  // The callbacks by the status that each waits for, in the order in which they fall due.
  std::multimap<cl_int, Callback, std::greater<>> subscriptions_;
  std::vector<Command*> dependants_;
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Context& context) : Event(context, CL_COMMAND_USER, CL_SUBMITTED) {}
  ~UserEvent() override;

  // Returns false if the status has been set before.
  bool end(cl_int status);

 private:
  void deliver(Callback callback, cl_int status) override;

  std::atomic_flag isSet_;
  bool isAbandoned_ = false;
};

}  // namespace heddle::runtime
