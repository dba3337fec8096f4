#include "api/handles.h"

#include <algorithm>

namespace heddle::api {

Object* findObject(const void* handle, Kind kind) {
  const Handle* known = Handle::at(handle);
  return known != nullptr && known->kind == kind ? known->object : nullptr;
}

Object& requireObject(const void* handle, HandleType type) {
  if (Object* object = findObject(handle, type.kind)) return *object;

  require(handle != nullptr, type.invalidCode, "the {} is NULL", type.noun);
  const Handle* known = Handle::at(handle);
  require(known != nullptr, type.invalidCode, "the {} is not one of this driver's", type.noun);
  require(known->kind != Kind::Released, type.invalidCode, "the {} has been released", type.noun);
  fail(type.invalidCode, "another kind of object was given as the {}", type.noun);
}

Devices unwrapDevices(std::span<const cl_device_id> handles) {
  Devices devices;
  for (cl_device_id handle : handles) {
    const Ref<Device> device = unwrap(handle);
    if (std::ranges::find(devices, device) == devices.end()) devices.push_back(device);
  }
  return devices;
}

std::vector<cl_device_id> wrapDevices(const Devices& devices) {
  std::vector<cl_device_id> handles;
  handles.reserve(devices.size());
  for (const Ref<Device>& device : devices) {
    handles.push_back(wrap(device.get()));
  }
  return handles;
}

}  // namespace heddle::api
