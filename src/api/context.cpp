#include "api/entry.h"
#include "api/platform.h"
#include "api/properties.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

using ErrorCallback = void (*)(const char* message, const void* details, size_t size,
                               void* userData);

Context::Properties readProperties(const cl_context_properties* properties) {
  const PropertyList<cl_context_properties> list(
      properties, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY);

  if (const auto platform = list.find(CL_CONTEXT_PLATFORM)) {
    unwrap(reinterpret_cast<cl_platform_id>(*platform));
  }
  const auto userSync = list.find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  require(userSync == CL_FALSE || userSync == CL_TRUE, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is {}, which is not a cl_bool", userSync);
  return list.words();
}

Context::Listener listenerOf(ErrorCallback notify, void* userData) {
  require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE,
          "there is user data but no callback");
  if (notify == nullptr) return nullptr;
  return [=](const char* message) { notify(message, nullptr, 0, userData); };
}

cl_context createContext(const cl_context_properties* properties, cl_uint deviceCount,
                         const cl_device_id* devices, ErrorCallback notify, void* userData) {
  const Context::Properties words = readProperties(properties);
  const Context::Listener listener = listenerOf(notify, userData);
  require(deviceCount > 0 && devices != nullptr, CL_INVALID_VALUE, "a context needs a device");
  return publish(make<Context>(unwrapDevices({devices, deviceCount}), words, listener));
}

cl_context createContextFromType(const cl_context_properties* properties, cl_device_type type,
                                 ErrorCallback notify, void* userData) {
  const Context::Properties words = readProperties(properties);
  const Context::Listener listener = listenerOf(notify, userData);
  try {
    return publish(make<Context>(Platform::instance().devicesOfType(type), words, listener));
  } catch (const Error& error) {
    if (listener) listener(error.what());
    throw;
  }
}

void retainContext(cl_context context) {
  retainObject(context);
}

void releaseContext(cl_context context) {
  releaseObject(context);
}

void getContextInfo(cl_context handle, cl_context_info name, size_t capacity, void* value,
                    size_t* size) {
  const Context& context = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.with<cl_uint>(context.applicationReferences());
    case CL_CONTEXT_NUM_DEVICES: return reply.with<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: return reply.withList<cl_device_id>(wrapDevices(context.devices()));
    case CL_CONTEXT_PROPERTIES: return reply.withList<cl_context_properties>(context.properties());
    default: unknownQuery(name);
  }
}

void setContextDestructorCallback(cl_context handle, void (*callback)(cl_context, void*),
                                  void* userData) {
  Context& context = unwrap(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is NULL");
  context.destructorCallbacks().add([=] { callback(handle, userData); });
}

}  // namespace

void addContextEntries(Dispatch& table) {
  table.clCreateContext = entry<createContext>;
  table.clCreateContextFromType = entry<createContextFromType>;
  table.clRetainContext = entry<retainContext>;
  table.clReleaseContext = entry<releaseContext>;
  table.clGetContextInfo = entry<getContextInfo>;
  table.clSetContextDestructorCallback = entry<setContextDestructorCallback>;
}

}  // namespace heddle::api
