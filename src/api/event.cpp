#include "api/entry.h"
#include "api/reply.h"
#include "runtime/queue.h"

namespace heddle::api {
namespace {

cl_event createUserEvent(cl_context context) {
  return publish(make<UserEvent>(unwrap(context)));
}

void setUserEventStatus(cl_event handle, cl_int status) {
  // This holds a reference, since a callback may release the event.
  const Ref<Event> event = unwrap(handle);
  require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
  require(static_cast<UserEvent&>(*event).end(status), CL_INVALID_OPERATION,
          "the event's status has been set before");
}

void retainEvent(cl_event event) {
  retainObject(event);
}

void releaseEvent(cl_event event) {
  releaseObject(event);
}

void waitForEvents(cl_uint count, const cl_event* handles) {
  require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  const Context& context = unwrap(handles[0]).context();

  // This holds references, since a callback may release the events.
  std::vector<Ref<Event>> events;
  events.reserve(count);
  for (cl_event handle : std::span(handles, count)) {
    events.emplace_back(unwrapIn(context, handle));
  }

  cl_int worst = CL_COMPLETE;
  for (const Ref<Event>& event : events) {
    worst = std::min(worst, event->reportStatus(event->wait()));
  }
  require(worst == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "an event ended with status {}", worst);
}

void setEventCallback(cl_event handle, cl_int status, void (*callback)(cl_event, cl_int, void*),
                      void* userData) {
  const Ref<Event> event = unwrap(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is NULL");
  require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
          "there are no callbacks for status {}", status);
  event->whenReached(status, [=, &event = *event](cl_int reached) {
    callback(handle, event.reportStatus(reached), userData);
  });
}

void getEventInfo(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size) {
  const Event& event = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_EVENT_CONTEXT: return reply.with<cl_context>(wrap(&event.context()));
    case CL_EVENT_COMMAND_QUEUE: return reply.with<cl_command_queue>(wrap(event.queue()));
    case CL_EVENT_COMMAND_TYPE: return reply.with<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return reply.with<cl_int>(event.reportStatus(event.status()));
    case CL_EVENT_REFERENCE_COUNT: return reply.with<cl_uint>(event.applicationReferences());
    default: unknownQuery(name);
  }
}

const Command::Times& timesOf(const Event& event) {
  require(event.queue() != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
  const auto& times = static_cast<const Command&>(event).times();
  require(times.has_value(), CL_PROFILING_INFO_NOT_AVAILABLE,
          "the queue was made without CL_QUEUE_PROFILING_ENABLE");
  require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command has not completed");
  return *times;
}

void getEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value,
                           size_t* size) {
  const Event& event = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return reply.with<cl_ulong>(timesOf(event).queued);
    case CL_PROFILING_COMMAND_SUBMIT: return reply.with<cl_ulong>(timesOf(event).submitted);
    case CL_PROFILING_COMMAND_START: return reply.with<cl_ulong>(timesOf(event).started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return reply.with<cl_ulong>(timesOf(event).ended);
    default: unknownQuery(name);
  }
}

}  // namespace

void addEventEntries(Dispatch& table) {
  table.clCreateUserEvent = entry<createUserEvent>;
  table.clSetUserEventStatus = entry<setUserEventStatus>;
  table.clRetainEvent = entry<retainEvent>;
  table.clReleaseEvent = entry<releaseEvent>;
  table.clWaitForEvents = entry<waitForEvents>;
  table.clSetEventCallback = entry<setEventCallback>;
  table.clGetEventInfo = entry<getEventInfo>;
  table.clGetEventProfilingInfo = entry<getEventProfilingInfo>;
}

}  // namespace heddle::api
