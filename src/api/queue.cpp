#include "api/queue.h"

#include "api/entry.h"
#include "api/properties.h"
#include "api/reply.h"
#include "runtime/device_queue.h"

namespace heddle::api {
namespace {

Device& deviceIn(const Context& context, cl_device_id handle) {
  Device& device = unwrap(handle);
  require(context.contains(device), CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

void checkProperties(cl_command_queue_properties properties, cl_command_queue_properties known) {
  require((properties & ~known) == 0, CL_INVALID_VALUE, "unknown queue properties {:#x}",
          properties & ~known);
}

cl_command_queue createDeviceQueue(Context& context, Device& device,
                                   cl_command_queue_properties bits,
                                   const PropertyList<cl_queue_properties>& list) {
  require((bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, CL_INVALID_VALUE,
          "a queue on the device must be out of order");
  const cl_queue_properties size = list.find(CL_QUEUE_SIZE).value_or(kPreferredDeviceQueueSize);
  require(size <= kMaxDeviceQueueSize, CL_INVALID_VALUE, "a queue has at most {} bytes, not {}",
          kMaxDeviceQueueSize, size);

  const auto queue = make<DeviceQueue>(context, device, bits, list.words(), size);
  if ((bits & CL_QUEUE_ON_DEVICE_DEFAULT) == 0) return publish(queue);

  // The handle is opened first, since other threads may see the queue as soon as it is the default.
  queue->openHandle(Kind::Queue, dispatchTable());
  return publish(context.defaultQueues().setUnlessPresent(*queue));
}

cl_command_queue createCommandQueue(cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties) {
  Context& owner = unwrap(context);
  Device& target = deviceIn(owner, device);
  checkProperties(properties, kHostQueueProperties);
  return publish(make<Queue>(owner, target, properties, Queue::PropertyList()));
}

cl_command_queue createCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                  const cl_queue_properties* properties) {
  Context& owner = unwrap(context);
  Device& target = deviceIn(owner, device);
  const PropertyList<cl_queue_properties> list(properties, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                               CL_INVALID_VALUE);
  const cl_command_queue_properties bits = list.find(CL_QUEUE_PROPERTIES).value_or(0);
  checkProperties(bits, kHostQueueProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);

  if ((bits & CL_QUEUE_ON_DEVICE) != 0) return createDeviceQueue(owner, target, bits, list);

  require((bits & CL_QUEUE_ON_DEVICE_DEFAULT) == 0 && !list.find(CL_QUEUE_SIZE), CL_INVALID_VALUE,
          "only a queue on the device can be the default or have a size");
  return publish(make<Queue>(owner, target, bits, list.words()));
}

void retainCommandQueue(cl_command_queue queue) {
  retainObject(queue);
}

void releaseCommandQueue(cl_command_queue handle) {
  const Ref<Queue> queue = unwrap(handle);
  releaseObject(handle);
  if (queue->isOnDevice() && queue->applicationReferences() == 0) {
    queue->context().defaultQueues().forget(static_cast<DeviceQueue&>(*queue));
  }
}

void setDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                  cl_command_queue handle) {
  Context& owner = unwrap(context);
  const Device& target = deviceIn(owner, device);
  Queue& queue = unwrap(handle);
  require(queue.isOnDevice() && &queue.context() == &owner && &queue.device() == &target,
          CL_INVALID_COMMAND_QUEUE, "the queue is not on that device of that context");
  owner.defaultQueues().set(static_cast<DeviceQueue&>(queue));
}

void getCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                         void* value, size_t* size) {
  const Queue& queue = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_QUEUE_CONTEXT: return reply.with<cl_context>(wrap(&queue.context()));
    case CL_QUEUE_DEVICE: return reply.with<cl_device_id>(wrap(&queue.device()));
    case CL_QUEUE_REFERENCE_COUNT: return reply.with<cl_uint>(queue.applicationReferences());
    case CL_QUEUE_PROPERTIES: return reply.with<cl_command_queue_properties>(queue.properties());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return reply.withList<cl_queue_properties>(queue.propertyList());
    case CL_QUEUE_DEVICE_DEFAULT:
      return reply.with<cl_command_queue>(
          wrap(queue.context().defaultQueues().of(queue.device()).get()));
    case CL_QUEUE_SIZE:
      require(queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE,
              "only a queue on the device has a size");
      return reply.with<cl_uint>(static_cast<const DeviceQueue&>(queue).size());
    default: unknownQuery(name);
  }
}

void setCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                             cl_bool enable, cl_command_queue_properties* previous) {
  Queue& queue = unwrapHostQueue(handle);
  checkProperties(properties, kHostQueueProperties);

  const cl_command_queue_properties old = queue.properties();
  if (previous != nullptr) *previous = old;
  queue.setProperties(enable != CL_FALSE ? old | properties : old & ~properties);
}

// There is nothing to flush, since every command is handed to the device as soon as it is ready.
void flush(cl_command_queue queue) {
  unwrapHostQueue(queue);
}

void finish(cl_command_queue handle) {
  // This holds a reference, since a callback may release the queue.
  const Ref<Queue> queue = unwrapHostQueue(handle);
  queue->finish();
  const cl_int failure = queue->clearFailure();
  require(failure == CL_COMPLETE, failure, "a command of the queue could not do its work");
}

void enqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                               cl_event* event) {
  Submission(queue, waitCount, waitList, event).submit(CL_COMMAND_MARKER);
}

void enqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                cl_event* event) {
  Submission(queue, waitCount, waitList, event).submit(CL_COMMAND_BARRIER);
}

void enqueueMarker(cl_command_queue queue, cl_event* event) {
  const Submission submission(queue, 0, nullptr, event);
  require(event != nullptr, CL_INVALID_VALUE, "the place for the event is NULL");
  submission.submit(CL_COMMAND_MARKER);
}

void enqueueBarrier(cl_command_queue queue) {
  enqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

void enqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  const Context& context = unwrap(queue).context();
  require(count > 0 && events != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  for (cl_event event : std::span(events, count)) {
    unwrapIn(context, event);
  }
  enqueueBarrierWithWaitList(queue, count, events, nullptr);
}

}  // namespace

Queue& unwrapHostQueue(cl_command_queue handle) {
  Queue& queue = unwrap(handle);
  require(!queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE,
          "only kernels can use a queue on the device");
  return queue;
}

Submission::Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event, cl_bool isBlocking)
    : queue_(unwrapHostQueue(queue)), event_(event), isBlocking_(isBlocking != CL_FALSE) {
  for (cl_event awaited : listOf(waitCount, waitList, "events", CL_INVALID_EVENT_WAIT_LIST)) {
    waitList_.emplace_back(unwrapIn(context(), awaited, CL_INVALID_EVENT_WAIT_LIST));
  }
}

void Submission::submit(const Ref<Command>& command) const {
  if (event_ != nullptr) command->openHandle(Kind::Event, dispatchTable());
  queue_.enqueue(*command, waitList_);

  if (isBlocking_) {
    const cl_int status = command->reportStatus(command->wait());
    require(status == CL_COMPLETE, status, "the command, or one that it waited for, failed");
  }
  if (event_ != nullptr) *event_ = publish(command);
}

void addQueueEntries(Dispatch& table) {
  table.clCreateCommandQueue = entry<createCommandQueue>;
  table.clCreateCommandQueueWithProperties = entry<createCommandQueueWithProperties>;
  table.clSetDefaultDeviceCommandQueue = entry<setDefaultDeviceCommandQueue>;
  table.clRetainCommandQueue = entry<retainCommandQueue>;
  table.clReleaseCommandQueue = entry<releaseCommandQueue>;
  table.clGetCommandQueueInfo = entry<getCommandQueueInfo>;
  table.clSetCommandQueueProperty = entry<setCommandQueueProperty>;
  table.clFlush = entry<flush>;
  table.clFinish = entry<finish>;
  table.clEnqueueMarkerWithWaitList = entry<enqueueMarkerWithWaitList>;
  table.clEnqueueBarrierWithWaitList = entry<enqueueBarrierWithWaitList>;
  table.clEnqueueMarker = entry<enqueueMarker>;
  table.clEnqueueBarrier = entry<enqueueBarrier>;
  table.clEnqueueWaitForEvents = entry<enqueueWaitForEvents>;
  table.offer("clCreateCommandQueueWithPropertiesKHR", entry<createCommandQueueWithProperties>);
}

}  // namespace heddle::api
