#include "runtime/event.h"

#include "os/threads.h"
#include "runtime/background.h"
#include "runtime/error.h"
#include "runtime/queue.h"

namespace heddle::runtime {
namespace {

constexpr unsigned kMaxNestedCallbacks = 8;
thread_local unsigned nestedCallbacks = 0;

}  // namespace

cl_int Event::wait() {
  while (!hasEnded()) {
    hasSleepers_ = true;
    if (const cl_int seen = status(); seen > CL_COMPLETE) os::sleepOn(status_, seen);
  }
  return status();
}

cl_int Event::reportStatus(cl_int status) const {
  if (status < 0 && queue() != nullptr) queue()->noteFailureReported();
  return status;
}

void Event::whenReached(cl_int status, Callback callback) {
  {
    const std::scoped_lock lock(mutex_);
    isObserved_ = true;
    if (status_ > status) {
      subscriptions_.emplace(status, std::move(callback));
      hasHadCallbacks_ = true;
      return;
    }
  }
  const cl_int current = status_;
  callNow(std::move(callback), current < 0 ? current : status);
}

void Event::callLater(Callback callback, cl_int status) {
  runLater(Background::Callbacks,
           [event = Ref(this), callback = std::move(callback), status] { callback(status); });
}

void Event::callNow(Callback callback, cl_int status) {
  if (nestedCallbacks == kMaxNestedCallbacks) return callLater(std::move(callback), status);

  struct Nesting {
    Nesting() { ++nestedCallbacks; }
    ~Nesting() { --nestedCallbacks; }
  } const nesting;
  callback(status);
}

bool Event::addDependant(Command& command) {
  const std::scoped_lock lock(mutex_);
  isObserved_ = true;
  if (hasEnded()) return false;

  dependants_.push_back(&command);
  return true;
}

void Event::announce(cl_int status) noexcept {
  const bool isFinal = status <= CL_COMPLETE;
  if (isFinal && hasSleepers_) os::wake(status_);
  if (!isObserved_) return;

  std::vector<Command*> dependants;
  if (isFinal) {
    const std::scoped_lock lock(mutex_);
    dependants.swap(dependants_);
  }
  for (Command* dependant : dependants) {
    dependant->unblock(status < 0);
  }

  // Callbacks are taken one at a time, so that this needs no memory and runs none under the lock.
  while (true) {
    std::unique_lock lock(mutex_);
    if (subscriptions_.empty() || subscriptions_.begin()->first < status) return;
    const auto due = subscriptions_.extract(subscriptions_.begin());
    lock.unlock();

    try {
      deliver(std::move(due.mapped()), status < 0 ? status : due.key());
    } catch (...) {
      Context::report(&context(), "an event's callback", currentFailure().reason);
    }
  }
}

// Nobody can set the event any more, so it fails. Otherwise its dependants would wait for ever.
UserEvent::~UserEvent() {
  isAbandoned_ = true;
  end(CL_INVALID_EVENT);
}

// An event that is being destroyed cannot be kept alive, so its callbacks cannot be put off.
void UserEvent::deliver(Callback callback, cl_int status) {
  isAbandoned_ ? callback(status) : callNow(std::move(callback), status);
}

bool UserEvent::end(cl_int status) {
  if (isSet_.test_and_set()) return false;

  setStatus(status);
  announce(status);
  return true;
}

}  // namespace heddle::runtime
