// Converts between the application's handles and the runtime's objects.
#pragma once

#include <span>
#include <type_traits>

#include "runtime/context.h"
#include "runtime/error.h"

namespace heddle::runtime {
class CommandBuffer;
class Event;
class Kernel;
class Memory;
class MutableLaunch;
class Program;
class Queue;
class Sampler;
}  // namespace heddle::runtime

namespace heddle::api {

using namespace runtime;

class Platform;

const void* dispatchTable();

// What each type of handle stands for, and the error for one that is not valid.
struct HandleType {
  Kind kind;
  cl_int invalidCode;
  const char* noun;
};

constexpr HandleType typeOf(cl_platform_id) {
  return {Kind::Platform, CL_INVALID_PLATFORM, "platform"};
}
constexpr HandleType typeOf(cl_device_id) {
  return {Kind::Device, CL_INVALID_DEVICE, "device"};
}
constexpr HandleType typeOf(cl_context) {
  return {Kind::Context, CL_INVALID_CONTEXT, "context"};
}
constexpr HandleType typeOf(cl_command_queue) {
  return {Kind::Queue, CL_INVALID_COMMAND_QUEUE, "queue"};
}
constexpr HandleType typeOf(cl_event) {
  return {Kind::Event, CL_INVALID_EVENT, "event"};
}
constexpr HandleType typeOf(cl_mem) {
  return {Kind::Memory, CL_INVALID_MEM_OBJECT, "memory object"};
}
constexpr HandleType typeOf(cl_sampler) {
  return {Kind::Sampler, CL_INVALID_SAMPLER, "sampler"};
}
constexpr HandleType typeOf(cl_program) {
  return {Kind::Program, CL_INVALID_PROGRAM, "program"};
}
constexpr HandleType typeOf(cl_kernel) {
  return {Kind::Kernel, CL_INVALID_KERNEL, "kernel"};
}
constexpr HandleType typeOf(cl_command_buffer_khr) {
  return {Kind::CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR, "command buffer"};
}
constexpr HandleType typeOf(cl_mutable_command_khr) {
  return {Kind::MutableCommand, CL_INVALID_MUTABLE_COMMAND_KHR, "mutable command"};
}

// These are never defined. They only map each type of handle to its class.
Platform* classOf(cl_platform_id);
Device* classOf(cl_device_id);
Context* classOf(cl_context);
Queue* classOf(cl_command_queue);
Event* classOf(cl_event);
Memory* classOf(cl_mem);
Sampler* classOf(cl_sampler);
Program* classOf(cl_program);
Kernel* classOf(cl_kernel);
CommandBuffer* classOf(cl_command_buffer_khr);
MutableLaunch* classOf(cl_mutable_command_khr);

template <typename ClHandle>
using ClassOf = std::remove_pointer_t<decltype(classOf(ClHandle{}))>;

// Returns null unless `handle` is a live one of that kind.
Object* findObject(const void* handle, Kind kind);
Object& requireObject(const void* handle, HandleType type);

// `invalidCode` is for the few calls that have an error of their own for a bad handle.
template <typename ClHandle>
ClassOf<ClHandle>& unwrap(ClHandle handle, cl_int invalidCode = typeOf(ClHandle{}).invalidCode) {
  HandleType type = typeOf(handle);
  type.invalidCode = invalidCode;
  return static_cast<ClassOf<ClHandle>&>(requireObject(handle, type));
}

// Also checks that the object belongs to `context`.
template <typename ClHandle>
ClassOf<ClHandle>& unwrapIn(const Context& context, ClHandle handle,
                            cl_int invalidCode = typeOf(ClHandle{}).invalidCode) {
  auto& object = unwrap(handle, invalidCode);
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the {} belongs to another context",
          typeOf(handle).noun);
  return object;
}

// Converts to the type of handle that goes with T, and to no other.
template <typename T>
struct Wrapped {
  Handle* handle;

  template <typename ClHandle>
    requires std::is_base_of_v<ClassOf<ClHandle>, T>
  operator ClHandle() const {
    return reinterpret_cast<ClHandle>(handle);
  }
};

template <typename T>
Wrapped<T> wrap(const T* object) {
  return {object != nullptr ? object->handle() : nullptr};
}

// Hands a new object to the application, with one reference.
template <typename T>
Wrapped<T> publish(const Ref<T>& object) {
  if (object->handle() == nullptr) object->openHandle(T::kKind, dispatchTable());
  object->retainForApplication();
  return wrap(object.get());
}

// Hands over all of the objects, or none.
template <typename T, typename ClHandle>
void publishAll(const std::vector<Ref<T>>& objects, ClHandle* handles) {
  for (const Ref<T>& object : objects) {
    object->openHandle(T::kKind, dispatchTable());
  }
  for (const Ref<T>& object : objects) {
    *handles++ = publish(object);
  }
}

template <typename ClHandle>
void retainObject(ClHandle handle) {
  requireObject(handle, typeOf(handle)).retainForApplication();
}

template <typename ClHandle>
void releaseObject(ClHandle handle) {
  constexpr HandleType type = typeOf(ClHandle{});
  require(requireObject(handle, type).releaseForApplication(), type.invalidCode,
          "the {} has been released more often than it was retained", type.noun);
}

// A count and a pointer, which must be given together or not at all.
template <typename T>
std::span<const T> listOf(cl_uint count, const T* items, const char* noun,
                          cl_int invalidCode = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), invalidCode,
          "the list of {} is {} but its length is {}", noun, items ? "given" : "NULL", count);
  return {items, count};
}

// A device that is listed twice is returned once.
Devices unwrapDevices(std::span<const cl_device_id> handles);
std::vector<cl_device_id> wrapDevices(const Devices& devices);

}  // namespace heddle::api
