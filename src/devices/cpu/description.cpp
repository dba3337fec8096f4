#include "devices/cpu/description.h"

#include "protocol/kernel_abi.h"

namespace heddle::cpu {

runtime::DeviceDescription describeCpu(std::string name, runtime::Target target, unsigned lanes) {
  using protocol::kMaxGroupSize;
  return {
      .type = CL_DEVICE_TYPE_CPU,
      .name = std::move(name),
      .target = std::move(target),
      .cacheLineSize = 64,
      .localMemorySize = 256 << 10,
      .constantMemorySize = 4 << 20,
      .bufferAlignment = protocol::kMemoryAlignment,
      .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
             CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
      .maxGroupSize = kMaxGroupSize,
      .maxItemSizes = {kMaxGroupSize, kMaxGroupSize, kMaxGroupSize},
      .preferredGroupMultiple = lanes,
      .subGroupSizes = {4, 8, 16, 32, 64},
  };
}

}  // namespace heddle::cpu
