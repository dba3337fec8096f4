// What every clEnqueue* has in common.
#pragma once

#include "api/handles.h"
#include "runtime/queue.h"

namespace heddle::api {

inline constexpr cl_command_queue_properties kHostQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

Queue& unwrapHostQueue(cl_command_queue handle);

class Submission {
 public:
  // Checks the queue and the wait list.
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event,
             cl_bool isBlocking = CL_FALSE);

  Queue& queue() const { return queue_; }
  Context& context() const { return queue_.context(); }
  Device& device() const { return queue_.device(); }

  void submit(const Ref<Command>& command) const;

  // Submits a command that does no work, and only waits for its dependencies.
  void submit(cl_command_type type) const { submit(make<Command>(queue_, type)); }

  template <std::derived_from<Operation> Work>
  void submit(Work work) const {
    submit(make<CommandOf<Work>>(queue_, work.type(), std::move(work)));
  }

 private:
  Queue& queue_;
  std::vector<Ref<Event>> waitList_;
  cl_event* event_;
  bool isBlocking_;
};

}  // namespace heddle::api
