#include "runtime/event.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/queue.h"
#include "runtime/threads.h"

namespace heddle::runtime {

cl_int Event::wait() {
  while (!hasEnded()) {
    hasSleepers_ = true;
    if (const cl_int seen = status(); seen > CL_COMPLETE) sleepOn(status_, seen);
  }
  return status();
}

cl_int Event::tell(cl_int status) const {
  if (status < 0 && queue() != nullptr) queue()->noteFailureTold();
  return status;
}

void Event::whenReached(cl_int status, Callback callback) {
  {
    const std::scoped_lock lock(mutex_);
    isObserved_ = true;
    if (status_ > status) {
      subscriptions_.push_back({status, std::move(callback)});
      hasHadCallbacks_ = true;
      return;
    }
  }
  const cl_int current = status_;
  callback(current < 0 ? current : status);
}

bool Event::holdBack(Command& command) {
  const std::scoped_lock lock(mutex_);
  isObserved_ = true;
  if (hasEnded()) return false;

  dependants_.push_back(&command);
  return true;
}

void Event::announce(cl_int status) noexcept {
  const bool isFinal = status <= CL_COMPLETE;
  if (isFinal && hasSleepers_) wake(status_);
  if (!isObserved_) return;

  std::vector<Command*> dependants;
  if (isFinal) {
    const std::scoped_lock lock(mutex_);
    dependants.swap(dependants_);
  }
  for (Command* dependant : dependants) {
    dependant->unblock(status < 0);
  }

  // One at a time, so that this needs no memory and delivers nothing under the lock.
  while (true) {
    std::unique_lock lock(mutex_);
    const auto due = std::ranges::max_element(subscriptions_, {}, &Subscription::status);
    if (due == subscriptions_.end() || due->status < status) return;
    Subscription subscription = std::move(*due);
    subscriptions_.erase(due);
    lock.unlock();

    try {
      deliver(std::move(subscription.callback), status < 0 ? status : subscription.status);
    } catch (...) {
      Context::report(&context(), "an event's callback", currentFailure().reason);
    }
  }
}

// Nobody can set it any more, so what waits for it would wait for ever.
UserEvent::~UserEvent() {
  end(CL_INVALID_EVENT);
}

bool UserEvent::end(cl_int status) {
  if (isSet_.test_and_set()) return false;

  setStatus(status);
  announce(status);
  return true;
}

}  // namespace heddle::runtime
