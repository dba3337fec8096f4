// HEDDLE_AS_GPU: the CPU as a common graphics card, so that programs which were written for one can
// be tested without it.
#pragma once

#include <atomic>

#include "runtime/device_description.h"
#include "runtime/memory_domain.h"

namespace heddle::cpu {

runtime::DeviceDescription describeStandIn(runtime::DeviceDescription processor);

// Memory of the host that only one stand-in uses.
class StandInMemory final : public runtime::MemoryDomain {
 public:
  explicit StandInMemory(const runtime::DeviceDescription& device) : device_(device) {}

  std::uint64_t size() const;

  std::shared_ptr<std::byte> allocate(std::size_t size) override;
  void transfer(std::byte* to, const std::byte* from, std::size_t size) override;

 private:
  const runtime::DeviceDescription& device_;
  std::atomic<std::uint64_t> used_ = 0;
};

}  // namespace heddle::cpu
