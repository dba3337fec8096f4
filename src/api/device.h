#pragma once

#include "runtime/device.h"

namespace heddle::api {

inline bool canBePartitioned(const runtime::Device& device) {
  return device.description().isCpu() && device.computeUnits() > 1;
}

// The affinity domains by which the device can be partitioned.
cl_device_affinity_domain affinityDomainsOf(const runtime::Device& device);

// The ways in which it can be partitioned, or a single 0.
runtime::Device::Partition partitionTypesOf(const runtime::Device& device);

}  // namespace heddle::api
