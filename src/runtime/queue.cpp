#include "runtime/queue.h"

#include "os/fork.h"
#include "os/threads.h"
#include "runtime/background.h"
#include "runtime/error.h"

namespace heddle::runtime {
namespace {

constexpr std::uint64_t kCallbackWaitNanoseconds = 20'000'000;

bool isRead(cl_command_type type) {
  constexpr std::array<cl_command_type, 8> kReads{
      CL_COMMAND_READ_BUFFER, CL_COMMAND_READ_BUFFER_RECT, CL_COMMAND_READ_IMAGE,
      CL_COMMAND_MAP_BUFFER,  CL_COMMAND_MAP_IMAGE,        CL_COMMAND_SVM_MAP,
      CL_COMMAND_SVM_MEMCPY,  CL_COMMAND_MEMCPY_INTEL};
  return std::ranges::count(kReads, type) != 0;
}

}  // namespace

Queue::Queue(Context& context, Device& device, cl_command_queue_properties properties,
             PropertyList propertyList)
    : ContextObject(context),
      device_(device),
      properties_(properties),
      propertyList_(std::move(propertyList)) {
  const std::scoped_lock lock(context.queues().mutex);
  context.queues().members.insert(this);
}

Queue::~Queue() {
  const std::scoped_lock lock(context().queues().mutex);
  context().queues().members.erase(this);
}

void Queue::setProperties(cl_command_queue_properties properties) {
  finish();
  properties_ = properties;
}

void Queue::enqueue(Command& command, std::span<const Ref<Event>> waitList) {
  checkNotCutOffByFork();
  device_->prepare();
  const Operation& operation = command.operation();
  // Most applications have no shared allocations.
  if (context().sharedMemory().largestSize() != 0) operation.noteSharedMemory(command.sharedUse_);
  if (isFailureReported_ && !isRead(command.type())) clearFailure();

  // From here on nothing throws, and the command keeps itself alive until it has run.
  command.retain();
  for (const Ref<Event>& event : waitList) {
    command.waitFor(*event);
  }

  const bool isBarrier = command.type() == CL_COMMAND_BARRIER;
  const bool isMarker = command.type() == CL_COMMAND_MARKER;
  command.followsAllEarlier_ = isInOrder() || ((isBarrier || isMarker) && waitList.empty());
  {
    const std::scoped_lock lock(mutex_);
    if (newest_ != nullptr) {
      newest_->later_ = &command;
      command.earlier_ = newest_;
      if (command.followsAllEarlier_ && !newest_->isPassedOn_) ++command.blockers_;
    }
    newest_ = &command;
    busyGeneration_.store(os::forkGeneration(), std::memory_order_relaxed);

    if (barrier_ != nullptr) command.waitFor(*barrier_);
    if (isBarrier && !isInOrder()) barrier_ = &command;
  }

  if (--command.blockers_ != 0) return;
  command.becomeReady();
  if (operation.isBrief(*device_) && !operation.avoidsCaller() && device_->acceptsCaller() &&
      operation.claimsCaller()) {
    command.start();
    command.end();
  } else {
    device_->submit(command);
  }
}

void Queue::finish() {
  checkNotCutOffByFork();
  Ref<Command> last;
  {
    const std::scoped_lock lock(mutex_);
    last = newest_;
  }
  if (!last) return awaitCallbacks();

  if (!last->followsAllEarlier_) {
    last = make<Command>(*this, CL_COMMAND_MARKER);
    enqueue(*last, {});
  }
  last->wait();
}

cl_int Queue::clearFailure() {
  if (failure_ == CL_COMPLETE) return CL_COMPLETE;
  isFailureReported_ = false;
  return failure_.exchange(CL_COMPLETE);
}

void Queue::finishUsersOf(const SharedBlock& block, Context& context) {
  std::vector<Ref<Command>> users;
  {
    const std::scoped_lock lock(context.queues().mutex);
    for (Queue* queue : context.queues().members) {
      const std::scoped_lock queueLock(queue->mutex_);
      for (Command* command = queue->newest_; command != nullptr; command = command->earlier_) {
        if (command->sharedUse_.includes(block)) users.emplace_back(command);
      }
    }
  }
  for (const Ref<Command>& command : users) {
    command->wait();
  }
}

Command* Queue::retire(Command& command, cl_int status) {
  // The status changes under the lock, so that a command has ended exactly if it has left the list.
  const std::scoped_lock lock(mutex_);
  command.setStatus(status);
  if (barrier_ == &command) barrier_ = nullptr;

  Command* earlier = command.earlier_;
  Command* later = command.later_;
  (later != nullptr ? later->earlier_ : newest_) = earlier;
  if (earlier != nullptr) earlier->later_ = later;
  if (newest_ == nullptr) busyGeneration_.store(kIdle, std::memory_order_relaxed);

  const bool isAwaited = earlier == nullptr && later != nullptr && later->followsAllEarlier_;
  return isAwaited && !command.isPassedOn_ ? later : nullptr;
}

// A queue that was busy at a fork is useless in the child, which lacks the threads that were to run
// its commands.
void Queue::checkNotCutOffByFork() const {
  const std::int64_t generation = busyGeneration_.load(std::memory_order_relaxed);
  require(generation == kIdle || generation == os::forkGeneration(), CL_OUT_OF_RESOURCES,
          "the process forked while this queue had commands, which cannot finish in the child");
}

void Queue::countDownAfterCallbacks() noexcept {
  const auto countDown = [queue = Ref(this)] {
    if (--queue->pendingCallbacks_ == 0) os::wake(queue->pendingCallbacks_);
  };
  try {
    runLater(Background::Callbacks, countDown);
  } catch (const std::exception&) {
    countDown();
  }
}

// Programs expect callbacks to have run when a wait returns, though nothing promises it. But a
// callback may need a lock that the waiting thread holds, so the wait for them is short. It counts
// from when the oldest was due, so that one that stays busy does not delay wait after wait.
void Queue::awaitCallbacks() const {
  if (pendingCallbacks_ == 0 || isBackgroundThread()) return;

  const std::uint64_t deadline =
      busySince(Background::Callbacks).value_or(os::now()) + kCallbackWaitNanoseconds;
  for (std::uint64_t time = os::now(); time < deadline; time = os::now()) {
    const std::int32_t count = pendingCallbacks_;
    if (count == 0) return;
    os::sleepOn(pendingCallbacks_, count, std::chrono::nanoseconds(deadline - time));
  }
}

Command::Command(Queue& queue, cl_command_type type)
    : Event(queue.context(), type, CL_QUEUED), queue_(queue) {
  if ((queue.properties() & CL_QUEUE_PROFILING_ENABLE) != 0) times_ = Times{.queued = os::now()};
}

cl_int Command::wait() {
  if (!hasEnded()) {
    queue_->checkNotCutOffByFork();
    queue_->device().assist(*this);
  }
  const cl_int status = Event::wait();
  queue_->awaitCallbacks();
  return status;
}

bool Command::needs(const Command& other) const {
  return &other == this || (followsAllEarlier_ && other.queue_ == queue_ && !hasEnded());
}

bool Command::callsApplication() const {
  return type() == CL_COMMAND_NATIVE_KERNEL || type() == CL_COMMAND_SVM_FREE;
}

const Operation& Command::operation() const {
  // Never destroyed, since exit handlers may still call OpenCL.
  static const Operation& nothing = *new Operation;
  return nothing;
}

void Command::waitFor(Event& event) noexcept {
  ++blockers_;
  try {
    if (event.addDependant(*this)) return;
    if (event.status() < 0) outcome_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  } catch (const std::bad_alloc&) {
    outcome_ = CL_OUT_OF_HOST_MEMORY;
  }
  --blockers_;
}

void Command::unblock(bool hasFailed) noexcept {
  if (hasFailed) outcome_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (--blockers_ != 0) return;

  becomeReady();
  // Once submitted, the command may end and take the last reference to its device with it.
  const Ref<Device> device = queue_->device();
  device->submit(*this);
}

void Command::becomeReady() noexcept {
  if (times_) times_->submitted = os::now();
  setStatus(CL_SUBMITTED);
  announce(CL_SUBMITTED);
}

void Command::start(const std::function<void()>& whenPrepared) noexcept {
  if (outcome_ != CL_COMPLETE) return;
  setStatus(CL_RUNNING);
  announce(CL_RUNNING);

  try {
    operation().prepare();
    if (whenPrepared) whenPrepared();
    if (times_) times_->started = os::now();
    operation().run(queue_->device());
  } catch (...) {
    fail(currentFailure());
  }
  if (times_) times_->ended = os::now();
}

void Command::passOn() noexcept {
  if (!queue_->isInOrder()) return;

  std::unique_lock lock(queue_->mutex_);
  isPassedOn_ = true;
  Command* next = later_;
  lock.unlock();
  if (next != nullptr) next->unblock(false);
}

void Command::setRunTimes(std::uint64_t started, std::uint64_t ended) {
  times_->started = started;
  times_->ended = ended;
}

void Command::fail(const Failure& failure) noexcept {
  Context::report(&context(), "a command failed", failure.reason);
  outcome_ = failure.code;
  if (failure.isKernelFault) return;
  queue_->isFailureReported_ = false;
  queue_->failure_ = failure.code;
}

void Command::end() noexcept {
  cl_int outcome = outcome_;
  if (outcome == CL_COMPLETE && followsAllEarlier_) outcome = queue_->failure_;
  releaseOperation();

  const bool owesCallbacks = hasHadCallbacks();
  if (owesCallbacks) ++queue_->pendingCallbacks_;
  Command* next = queue_->retire(*this, outcome);
  if (next != nullptr) next->unblock(false);
  announce(outcome);
  if (owesCallbacks) queue_->countDownAfterCallbacks();
  release();
}

// Callbacks run on a thread of their own, so that one which blocks, or which takes a lock of the
// waiting thread, holds up no command.
void Command::deliver(Callback callback, cl_int status) {
  callLater(std::move(callback), status);
}

}  // namespace heddle::runtime
