// Launch::hostCall. protocol/host_services.h lists the services.
#pragma once

#include "protocol/kernel_abi.h"

namespace heddle::cpu {

class ChildLaunches;
class LaunchCheck;
struct DeviceEvent;

// Where a running kernel stands among the children of device-side enqueue.
struct Caller {
  ChildLaunches* children = nullptr;
  // The event that cannot end before this kernel's children have, if there is one.
  DeviceEvent* scope = nullptr;
  // How many kernels on this thread are in the middle of the calls that led to this one.
  unsigned depth = 0;
  // Only in checked mode.
  LaunchCheck* check = nullptr;
};

struct HostedLaunch : protocol::Launch {
  Caller caller;
  // It holds for the whole launch, though the code may change midway.
  std::uint64_t swizzleHeight = 1;
};

// `launch` is a HostedLaunch.
std::uint64_t serveKernel(const protocol::Launch* launch, std::uint32_t service, std::uint64_t a,
                          std::uint64_t b, std::uint64_t c, std::uint64_t d) noexcept;

}  // namespace heddle::cpu
