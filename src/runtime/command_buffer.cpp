#include "runtime/command_buffer.h"

#include <algorithm>

#include "runtime/error.h"

namespace heddle::runtime {

Recording::Recording(Operations operations)
    : operations_(std::move(operations)),
      avoidsCaller_(std::ranges::any_of(operations_, &Operation::avoidsCaller)),
      involvesHost_(std::ranges::any_of(operations_, &Operation::involvesHost)) {}

// As in a queue, a kernel's own fault does not keep the later commands from running.
void Replay::execute(Device& device) const {
  std::exception_ptr firstFault;
  for (const auto& operation : recording_->operations()) {
    try {
      operation->prepare();
      operation->run(device);
    } catch (const KernelFault&) {
      if (!firstFault) firstFault = std::current_exception();
    }
  }
  if (firstFault) std::rethrow_exception(firstFault);
}

void CommandBuffer::checkIsRecording() const {
  require(!isFinalized_, CL_INVALID_OPERATION, "the command buffer has been finalized");
}

std::size_t CommandBuffer::size() const {
  const std::scoped_lock lock(mutex_);
  return operations_.size();
}

std::size_t CommandBuffer::record(std::shared_ptr<const Operation> operation,
                                  MutableLaunch* launch) {
  const std::scoped_lock lock(mutex_);
  checkIsRecording();
  if (launch != nullptr) launches_.emplace_back(launch)->position = operations_.size();
  operations_.push_back(std::move(operation));
  return operations_.size() - 1;
}

void CommandBuffer::finalize() {
  const std::scoped_lock lock(mutex_);
  checkIsRecording();
  publish();
  isFinalized_ = true;
}

void CommandBuffer::update(const std::map<MutableLaunch*, Update>& updates) {
  // What is replaced goes last, since releasing a buffer may run a callback of the application.
  Recording::Operations formerOperations;
  std::shared_ptr<const Recording> formerRecording;

  const std::scoped_lock lock(mutex_);
  formerOperations = operations_;
  formerRecording = recording_;
  for (const auto& [launch, update] : updates) {
    launch->state = update.state;
    operations_[launch->position] = update.operation;
  }
  publish();
}

void CommandBuffer::publish() {
  const bool isComplete = std::ranges::count(operations_, nullptr) == 0;
  recording_ = isComplete ? std::make_shared<Recording>(operations_) : nullptr;
}

std::shared_ptr<const Recording> CommandBuffer::recording() const {
  const std::scoped_lock lock(mutex_);
  return recording_;
}

}  // namespace heddle::runtime
