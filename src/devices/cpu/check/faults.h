// Puts the faults of one group into words.
#pragma once

#include "devices/cpu/check/launch_check.h"
#include "protocol/cpu/check_abi.h"
#include "protocol/cpu/launch_abi.h"
#include "protocol/image_abi.h"

namespace heddle::cpu {

enum class FaultKind : std::uint8_t {
  OutOfBounds,
  Misaligned,
  ReadOnly,
  Uninitialized,
  Unwritten,
  Race,
  Division,
  Barrier,
};

struct Access {
  protocol::Probe probe;
  // This is null if the address is in no known memory.
  const Bounds* bounds = nullptr;
  std::uint64_t address = 0;
  // The distance from the pointer that `bounds` describes.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

class FaultWriter {
 public:
  FaultWriter(const protocol::KernelT& kernel, const protocol::Launch& launch, std::uint64_t group);

  static runtime::Size3 groupId(const protocol::Launch& launch, std::uint64_t group);
  static runtime::Size3 groupSize(const protocol::Launch& launch, const runtime::Size3& id);

  Fault access(FaultKind kind, const Access& access) const;
  Fault race(const Access& access, protocol::Probe other, bool barrierLackedFence) const;
  Fault division(protocol::Probe probe) const;
  Fault image(protocol::Probe probe, const std::string& name, const HeddleImage& image,
              const std::string& position) const;
  Fault differentBarriers(protocol::Probe waiting, protocol::Probe other) const;
  Fault missedBarrier(protocol::Probe waiting, unsigned absentItem) const;

 private:
  const protocol::SiteT& siteOf(protocol::Probe probe) const;
  std::string place(protocol::Probe probe) const;
  std::string item(unsigned number) const;
  Fault begin(FaultKind kind, const std::string& what, protocol::Probe probe) const;

  const protocol::KernelT& kernel_;
  const protocol::Launch& launch_;
  runtime::Size3 id_;
};

}  // namespace heddle::cpu
