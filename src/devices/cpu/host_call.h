// Implements Launch::hostCall, through which kernels call the library. protocol/host_services.h
// lists the services.
#pragma once

#include "protocol/cpu/launch_abi.h"
#include "runtime/device_events.h"

namespace heddle::cpu {

class ChildLaunches;
class LaunchCheck;

// What the library needs to know about the kernel that calls it.
struct Caller {
  ChildLaunches* children = nullptr;
  // The event that cannot end before this kernel's children have, if there is one.
  runtime::DeviceEvent* scope = nullptr;
  // How deeply this kernel is nested in parents that run it inside their enqueue calls.
  unsigned depth = 0;
  // It is null except in checked mode.
  LaunchCheck* check = nullptr;
};

struct HostedLaunch : protocol::Launch {
  Caller caller;
};

// `launch` must be a HostedLaunch.
std::uint64_t serveKernel(const protocol::Launch* launch, std::uint32_t service, std::uint64_t a,
                          std::uint64_t b, std::uint64_t c, std::uint64_t d) noexcept;

}  // namespace heddle::cpu
