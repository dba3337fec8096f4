// What every clEnqueue* has in common.
#pragma once

#include "api/handles.h"
#include "runtime/queue.h"

namespace heddle::api {

inline constexpr cl_command_queue_properties kHostQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

class Submission {
 public:
  // Checks the queue and the wait list.
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event,
             cl_bool isBlocking = CL_FALSE);

  Queue& queue() const { return queue_; }
  Context& context() const { return queue_.context(); }

  void submit(const Ref<Command>& command) const;

  // Submits a command that does no work, and only waits for its dependencies.
  void submit(cl_command_type type) const { submit(make<Command>(queue_, type)); }

  // Submits a command that calls `work` with the device. `places` point into the memory that it
  // accesses.
  template <typename Work>
  void submit(cl_command_type type, std::size_t bytesTouched, Work work,
              std::initializer_list<const void*> places = {}) const {
    const Ref<Command> command =
        make<WorkCommand<Work>>(queue_, type, bytesTouched, std::move(work));
    for (const void* place : places) {
      command->noteAccess(place);
    }
    submit(command);
  }

 private:
  Queue& queue_;
  std::vector<Ref<Event>> waitList_;
  cl_event* event_;
  bool isBlocking_;
};

}  // namespace heddle::api
