#include "api/command_buffer.h"

#include "api/entry.h"
#include "api/properties.h"
#include "api/queue.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

cl_command_buffer_khr createCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                             const cl_properties* properties) {
  require(queueCount == 1 && queues != nullptr, CL_INVALID_VALUE,
          "a command buffer has exactly one queue");
  Queue& queue = unwrapHostQueue(*queues);

  const PropertyList<cl_properties> list(
      properties, {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR},
      CL_INVALID_VALUE);
  const cl_bitfield flags = list.find(CL_COMMAND_BUFFER_FLAGS_KHR).value_or(0);
  require((flags & ~(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR)) == 0,
          CL_INVALID_VALUE, "unknown flags {:#x}", flags);
  return publish(make<CommandBuffer>(
      queue, list.words(), (flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0,
      promisesGroups(list.find(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR))));
}

void retainCommandBufferKHR(cl_command_buffer_khr buffer) {
  retainObject(buffer);
}

void releaseCommandBufferKHR(cl_command_buffer_khr buffer) {
  releaseObject(buffer);
}

void finalizeCommandBufferKHR(cl_command_buffer_khr buffer) {
  unwrap(buffer).finalize();
}

void enqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues,
                             cl_command_buffer_khr handle, cl_uint waitCount,
                             const cl_event* waitList, cl_event* event) {
  const CommandBuffer& buffer = unwrap(handle);
  std::shared_ptr<const Recording> recording = buffer.recording();
  require(buffer.isFinalized(), CL_INVALID_OPERATION, "the command buffer has not been finalized");
  require(recording != nullptr, CL_INVALID_OPERATION, "a launch still lacks some arguments");
  require(listOf(queueCount, queues, "queues").size() <= 1, CL_INVALID_VALUE,
          "the command buffer has one queue, not {}", queueCount);

  Queue& queue = queues != nullptr ? unwrapHostQueue(*queues) : buffer.queue();
  require(&queue.context() == &buffer.context(), CL_INVALID_CONTEXT,
          "the queue belongs to another context");
  require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
          "the queue belongs to another device");
  Submission(wrap(&queue), waitCount, waitList, event)
      .submit(make<CommandOf<Replay>>(queue, CL_COMMAND_COMMAND_BUFFER_KHR, std::move(recording)));
}

void commandBarrierWithWaitListKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                   const cl_properties* properties, cl_uint waitCount,
                                   const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                                   cl_mutable_command_khr* mutableHandle) {
  Recorder(buffer, queue, properties, waitCount, waitList, syncPoint, mutableHandle)
      .record(std::make_shared<Operation>());
}

cl_command_buffer_state_khr stateOf(const CommandBuffer& buffer) {
  if (!buffer.isFinalized()) return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
  return buffer.recording() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                            : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

void getCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr name,
                             size_t capacity, void* value, size_t* size) {
  const CommandBuffer& buffer = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.with<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return reply.with<cl_command_queue>(wrap(&buffer.queue()));
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply.with<cl_context>(wrap(&buffer.context()));
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
      return reply.with<cl_uint>(buffer.applicationReferences());
    case CL_COMMAND_BUFFER_STATE_KHR: return reply.with<cl_uint>(stateOf(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
      return reply.withList<cl_properties>(buffer.properties());
    default: unknownQuery(name);
  }
}

}  // namespace

// A synchronization point is one more than its command's position, so that 0 is none.
Recorder::Recorder(cl_command_buffer_khr buffer, cl_command_queue queue,
                   const cl_properties* properties, cl_uint waitCount,
                   const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                   const cl_mutable_command_khr* mutableHandle)
    : buffer_(unwrap(buffer)), syncPoint_(syncPoint) {
  require(queue == nullptr, CL_INVALID_COMMAND_QUEUE, "the queue of a command must be NULL");
  buffer_.checkIsRecording();
  require(properties == nullptr || *properties == 0, CL_INVALID_VALUE,
          "only a launch has properties");
  require(mutableHandle == nullptr, CL_INVALID_VALUE, "only a launch has a mutable handle");
  for (const cl_sync_point_khr point :
       listOf(waitCount, waitList, "synchronization points", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)) {
    require(point != 0 && point <= buffer_.size(), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
            "{} is no synchronization point of this command buffer", point);
  }
}

void Recorder::record(std::shared_ptr<const Operation> operation, MutableLaunch* launch) const {
  const std::size_t position = buffer_.record(std::move(operation), launch);
  if (syncPoint_ != nullptr) *syncPoint_ = position + 1;
}

bool promisesGroups(std::optional<cl_properties> assertions) {
  const cl_properties bits = assertions.value_or(0);
  require((bits & ~CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR) == 0, CL_INVALID_VALUE,
          "unknown assertions {:#x}", bits);
  return bits != 0;
}

void addCommandBufferEntries(Dispatch& table) {
  table.offer("clCreateCommandBufferKHR", entry<createCommandBufferKHR>);
  table.offer("clRetainCommandBufferKHR", entry<retainCommandBufferKHR>);
  table.offer("clReleaseCommandBufferKHR", entry<releaseCommandBufferKHR>);
  table.offer("clFinalizeCommandBufferKHR", entry<finalizeCommandBufferKHR>);
  table.offer("clEnqueueCommandBufferKHR", entry<enqueueCommandBufferKHR>);
  table.offer("clCommandBarrierWithWaitListKHR", entry<commandBarrierWithWaitListKHR>);
  table.offer("clGetCommandBufferInfoKHR", entry<getCommandBufferInfoKHR>);
}

}  // namespace heddle::api
