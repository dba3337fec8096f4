#include "devices/cpu/description.h"

#include <algorithm>

#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/settings.h"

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
      .subGroupSizes = {protocol::kCpuSubGroupSizes.begin(), protocol::kCpuSubGroupSizes.end()},
  };
}

std::optional<std::size_t> requestedLevel(std::span<const std::string_view> names,
                                          std::size_t best) {
  const std::string& text = runtime::settings().cpuLevel;
  if (text.empty()) return std::nullopt;

  const std::size_t level = std::ranges::find(names, text) - names.begin();
  if (level <= best) return level;
  if (level < names.size()) {
    runtime::printLine("ignoring HEDDLE_CPU: this processor lacks that instruction set");
  } else {
    std::string choices(names.front());
    for (const std::string_view name : names.subspan(1)) {
      choices.append(name == names.back() ? " or " : ", ").append(name);
    }
    runtime::complainOfSetting("HEDDLE_CPU", text, choices);
  }
  return std::nullopt;
}

}  // namespace heddle::cpu
