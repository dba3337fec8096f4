// Fills the dispatch table's entries for the features that the device does not have.
#include "api/entry.h"

namespace heddle::api {
namespace {

template <typename... Parameters>
cl_int refuseWithCode(Parameters... arguments) {
  try {
    fail(CL_INVALID_OPERATION, "the device does not have this feature");
  } catch (...) {
    return reportFailure("function = unsupportedCall", {ifHandle(arguments)...});
  }
}

// The last parameter of a function that returns an object is the place for its code.
template <typename Result, typename... Parameters>
Result refuseWithNull(Parameters... arguments) {
  const cl_int code = refuseWithCode(arguments...);
  if (cl_int* place = std::get<sizeof...(Parameters) - 1>(std::tie(arguments...))) *place = code;
  return nullptr;
}

template <typename Result, typename... Parameters>
void refuseOne(Result (*&slot)(Parameters...)) {
  if constexpr (std::is_pointer_v<Result>) {
    slot = refuseWithNull<Result, Parameters...>;
  } else {
    slot = refuseWithCode<Parameters...>;
  }
}

// The headers leave the slots for Direct3D untyped, and no loader on Linux calls them.
void refuseOne(void*& slot) {
  slot = reinterpret_cast<void*>(&refuseWithCode<>);
}

void refuse(auto&... slots) {
  (refuseOne(slots), ...);
}

}  // namespace

void addUnsupportedEntries(Dispatch& table) {
  refuse(table.clCreateSubDevicesEXT, table.clRetainDeviceEXT, table.clReleaseDeviceEXT);

  refuse(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
         table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer, table.clGetGLObjectInfo,
         table.clGetGLTextureInfo, table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects,
         table.clGetGLContextInfoKHR, table.clCreateEventFromGLsyncKHR,
         table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR,
         table.clEnqueueReleaseEGLObjectsKHR, table.clCreateEventFromEGLSyncKHR);

  refuse(table.clGetDeviceIDsFromD3D10KHR, table.clCreateFromD3D10BufferKHR,
         table.clCreateFromD3D10Texture2DKHR, table.clCreateFromD3D10Texture3DKHR,
         table.clEnqueueAcquireD3D10ObjectsKHR, table.clEnqueueReleaseD3D10ObjectsKHR,
         table.clGetDeviceIDsFromD3D11KHR, table.clCreateFromD3D11BufferKHR,
         table.clCreateFromD3D11Texture2DKHR, table.clCreateFromD3D11Texture3DKHR,
         table.clEnqueueAcquireD3D11ObjectsKHR, table.clEnqueueReleaseD3D11ObjectsKHR,
         table.clGetDeviceIDsFromDX9MediaAdapterKHR, table.clCreateFromDX9MediaSurfaceKHR,
         table.clEnqueueAcquireDX9MediaSurfacesKHR, table.clEnqueueReleaseDX9MediaSurfacesKHR);
}

}  // namespace heddle::api
