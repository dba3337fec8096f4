#include "api/platform.h"

#include <algorithm>

#include "api/entry.h"
#include "api/reply.h"
#include "devices/cpu/device.h"
#include "devices/cpu/processor.h"
#include "devices/cuda/device.h"
#include "protocol/version.h"
#include "runtime/compiler_process.h"

namespace heddle::api {
namespace {

// The platform and its devices live for as long as the process.
template <typename T>
T* publishForEver(const Ref<T>& object) {
  publish(object);
  return object.get();
}

struct Inventory {
  Devices devices;
  std::string whyNoGpu;
};

Inventory openDevices() {
  Inventory inventory{cpu::openDevices()};
  try {
    require(settings().usesGpus, CL_DEVICE_NOT_FOUND, "HEDDLE_GPU=0 hides them");
    require(!settings().check, CL_DEVICE_NOT_FOUND, "checked mode does not run on one");
    if (!settings().asGpu)
      std::ranges::copy(cuda::openDevices(), std::back_inserter(inventory.devices));
  } catch (const Error& error) {
    inventory.whyNoGpu = error.what();
  }
  std::ranges::for_each(inventory.devices, publishForEver<Device>);
  return inventory;
}

const Inventory& inventory() {
  // Never destroyed, since exit handlers may still call OpenCL.
  static const Inventory& inventory = *new Inventory(openDevices());
  return inventory;
}

// Those that every device has.
std::vector<protocol::Capability> platformExtensions() {
  std::vector<protocol::Capability> offered(protocol::kExtensions.begin(),
                                            protocol::kExtensions.end());
  for (const Ref<Device>& device : inventory().devices) {
    offered = device->description().offeredOf(offered);
  }
  return offered;
}

void getPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr ? capacity > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the platforms or their number");
  if (platforms != nullptr) *platforms = wrap(&Platform::instance());
  if (count != nullptr) *count = 1;
}

void getPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                     size_t* size) {
  if (platform != nullptr) unwrap(platform);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_PLATFORM_PROFILE: return reply.withText("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply.withText(versionText());
    case CL_PLATFORM_NUMERIC_VERSION: return reply.with<cl_version>(kOpenClVersion);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply.withText(kProductName);
    case CL_PLATFORM_EXTENSIONS: return reply.withText(namesOf(platformExtensions()));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return reply.withList<cl_name_version>(namesAndVersionsOf(platformExtensions()));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.with<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.withText("HEDDLE");
    default: unknownQuery(name);
  }
}

void* getExtensionFunctionAddress(const char* name) {
  return name != nullptr ? findExtensionFunction(name) : nullptr;
}

void* getExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  unwrap(platform);
  return getExtensionFunctionAddress(name);
}

void unloadCompiler() {
  stopIdleCompilers();
}

void unloadPlatformCompiler(cl_platform_id platform) {
  unwrap(platform);
  stopIdleCompilers();
}

}  // namespace

Platform& Platform::instance() {
  static Platform* const platform = publishForEver(make<Platform>());
  return *platform;
}

Devices Platform::devicesOfType(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0),
          CL_INVALID_DEVICE_TYPE, "{:#x} is not a type of device", type);

  const Devices& devices = inventory().devices;
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "{}", cpu::whyProcessorIsUnsupported());

  Devices found;
  for (const Ref<Device>& device : devices) {
    const cl_device_type role = device == devices.front() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if ((type & (device->description().type | role)) != 0) found.push_back(device);
  }

  // A program that asks for a GPU will use it, and may fall back on the CPU if there is none.
  if (type == CL_DEVICE_TYPE_GPU) {
    std::string reason = inventory().whyNoGpu;
    std::erase_if(found, [&](const Ref<Device>& device) {
      return !(reason = device->whyUnavailable()).empty();
    });
    require(!found.empty(), CL_DEVICE_NOT_FOUND,
            "there is no GPU: {}; with HEDDLE_AS_GPU=1 the CPU stands in for one", reason);
  }
  require(!found.empty(), CL_DEVICE_NOT_FOUND, "there is no device of type {:#x}", type);
  return found;
}

std::string versionText() {
  return format("OpenCL {}.{} {} {}", CL_VERSION_MAJOR(kOpenClVersion),
                CL_VERSION_MINOR(kOpenClVersion), kProductName, protocol::version());
}

std::string namesOf(std::span<const protocol::Capability> capabilities) {
  std::string names;
  for (const protocol::Capability& capability : capabilities) {
    if (!names.empty()) names += ' ';
    names += capability.name;
  }
  return names;
}

std::vector<cl_name_version> namesAndVersionsOf(
    std::span<const protocol::Capability> capabilities) {
  std::vector<cl_name_version> entries;
  for (const auto& [name, major, minor, patch] : capabilities) {
    cl_name_version& entry = entries.emplace_back();
    entry.version = CL_MAKE_VERSION(major, minor, patch);
    name.copy(entry.name, sizeof entry.name - 1);
  }
  return entries;
}

void addPlatformEntries(Dispatch& table) {
  table.clGetPlatformIDs = entry<getPlatformIDs>;
  table.clGetPlatformInfo = entry<getPlatformInfo>;
  table.clGetExtensionFunctionAddress = entryWithoutCode<getExtensionFunctionAddress>;
  table.clGetExtensionFunctionAddressForPlatform =
      entryWithoutCode<getExtensionFunctionAddressForPlatform>;
  table.clUnloadCompiler = entry<unloadCompiler>;
  table.clUnloadPlatformCompiler = entry<unloadPlatformCompiler>;
  table.offer("clIcdGetPlatformIDsKHR", entry<getPlatformIDs>);
  table.offer("clGetPlatformInfo", entry<getPlatformInfo>);
}

}  // namespace heddle::api

// All that the library exports. Loaders find the rest through these.
using namespace heddle::api;

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity,
                                                             cl_platform_id* platforms,
                                                             cl_uint* count) {
  return entry<getPlatformIDs>(capacity, platforms, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform,
                                                        cl_platform_info name, size_t capacity,
                                                        void* value, size_t* size) {
  return entry<getPlatformInfo>(platform, name, capacity, value, size);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return entryWithoutCode<getExtensionFunctionAddress>(name);
}
