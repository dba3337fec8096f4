#include "api/device.h"

#include <numeric>

#include "api/entry.h"
#include "api/platform.h"
#include "os/threads.h"

namespace heddle::api {
namespace {

// From the widest to the narrowest.
constexpr std::array<cl_device_affinity_domain, 5> kDomains{
    CL_DEVICE_AFFINITY_DOMAIN_NUMA, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE};

struct Split {
  Device::Partition partition;
  std::vector<Device::Units> parts;

  // The next `count` compute units.
  void addPart(std::size_t count) {
    const unsigned first = parts.empty() ? 0 : parts.back().back() + 1;
    Device::Units& units = parts.emplace_back(count);
    std::iota(units.begin(), units.end(), first);
  }
};

Split splitEqually(const Device& device, const cl_device_partition_property* properties) {
  const cl_device_partition_property size = properties[1];
  require(size > 0 && properties[2] == 0, CL_INVALID_VALUE,
          "partitioning equally takes one positive number");
  require(size <= device.computeUnits(), CL_INVALID_DEVICE_PARTITION_COUNT,
          "{} compute units are asked for where there are {}", size, device.computeUnits());
  require(size < device.computeUnits(), CL_DEVICE_PARTITION_FAILED,
          "parts of {} compute units do not divide a device of {}", size, device.computeUnits());

  Split split{{properties, properties + 3}};
  for (auto left = device.computeUnits() / size; left > 0; --left) {
    split.addPart(size);
  }
  return split;
}

Split splitByCounts(const Device& device, const cl_device_partition_property* properties) {
  Split split;
  cl_device_partition_property unused = device.computeUnits();
  const cl_device_partition_property* count = properties + 1;
  for (; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++count) {
    require(*count > 0 && *count <= unused, CL_INVALID_DEVICE_PARTITION_COUNT,
            "{} compute units are asked for where {} are left", *count, unused);
    split.addPart(*count);
    unused -= *count;
  }
  require(!split.parts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");

  split.partition.assign(properties, count + 1);
  split.partition.push_back(0);
  return split;
}

Split splitByDomain(const Device& device, const cl_device_partition_property* properties) {
  const cl_device_affinity_domain wanted = properties[1];
  for (const cl_device_affinity_domain domain : kDomains) {
    if (wanted != domain && wanted != CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE) continue;

    auto parts = device.unitsSharing(domain);
    if (parts.size() < 2) continue;
    return {{properties[0], static_cast<cl_device_partition_property>(domain), 0},
            std::move(parts)};
  }
  fail(CL_INVALID_VALUE, "the device cannot be partitioned by affinity domain {:#x}", wanted);
}

Split split(const Device& device, const cl_device_partition_property* properties) {
  require(properties != nullptr, CL_INVALID_VALUE, "the properties are NULL");
  require(canBePartitioned(device), CL_INVALID_VALUE,
          "only a CPU with several compute units can be partitioned");

  switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY: return splitEqually(device, properties);
    case CL_DEVICE_PARTITION_BY_COUNTS: return splitByCounts(device, properties);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: return splitByDomain(device, properties);
    default: fail(CL_INVALID_VALUE, "unknown way to partition {:#x}", properties[0]);
  }
}

void getDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                  cl_device_id* devices, cl_uint* count) {
  Platform& owner = platform != nullptr ? unwrap(platform) : Platform::instance();
  require(devices != nullptr ? capacity > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the devices or their number");

  if (count != nullptr) *count = 0;
  const Devices found = owner.devicesOfType(type);
  for (std::size_t index = 0; devices != nullptr && index < capacity && index < found.size();
       ++index) {
    devices[index] = wrap(found[index].get());
  }
  if (count != nullptr) *count = found.size();
}

void createSubDevices(cl_device_id device, const cl_device_partition_property* properties,
                      cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  Device& parent = unwrap(device);
  const auto [partition, parts] = split(parent, properties);

  if (devices != nullptr) {
    require(capacity >= parts.size(), CL_INVALID_VALUE, "there is room for {} of {} sub-devices",
            capacity, parts.size());
    Devices made;
    for (const Device::Units& units : parts) {
      made.push_back(parent.subDevice(units, partition));
    }
    publishAll(made, devices);
  }
  if (count != nullptr) *count = parts.size();
}

void retainDevice(cl_device_id device) {
  if (unwrap(device).parent() != nullptr) retainObject(device);
}

void releaseDevice(cl_device_id device) {
  if (unwrap(device).parent() != nullptr) releaseObject(device);
}

void getHostTimer(cl_device_id device, cl_ulong* hostTime) {
  unwrap(device);
  require(hostTime != nullptr, CL_INVALID_VALUE, "the place for the host's time is NULL");
  *hostTime = os::now();
}

void getDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  getHostTimer(device, hostTime);
  require(deviceTime != nullptr, CL_INVALID_VALUE, "the place for the device's time is NULL");
  *deviceTime = *hostTime;
}

}  // namespace

cl_device_affinity_domain affinityDomainsOf(const Device& device) {
  if (!canBePartitioned(device)) return 0;

  cl_device_affinity_domain domains = 0;
  for (const cl_device_affinity_domain domain : kDomains) {
    if (device.unitsSharing(domain).size() > 1) domains |= domain;
  }
  return domains != 0 ? domains | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE : 0;
}

Device::Partition partitionTypesOf(const Device& device) {
  if (!canBePartitioned(device)) return {0};

  Device::Partition types{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  if (affinityDomainsOf(device) != 0) types.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return types;
}

void addDeviceEntries(Dispatch& table) {
  table.clGetDeviceIDs = entry<getDeviceIDs>;
  table.clCreateSubDevices = entry<createSubDevices>;
  table.clRetainDevice = entry<retainDevice>;
  table.clReleaseDevice = entry<releaseDevice>;
  table.clGetHostTimer = entry<getHostTimer>;
  table.clGetDeviceAndHostTimer = entry<getDeviceAndHostTimer>;
}

}  // namespace heddle::api
