// One launch of a block that a kernel has enqueued.
#pragma once

#include <vector>

#include "devices/cpu/launch.h"
#include "protocol/host_services.h"
#include "runtime/device_queue.h"

namespace heddle::cpu {

// What enqueue_kernel returns, with the values of OpenCL C's CLK_ macros.
enum class EnqueueResult : std::int32_t {
  Success = 0,
  OutOfResources = -5,
  InvalidArgumentSize = -51,
  InvalidWaitList = -57,
  NoRoomForEvent = -100,
  InvalidQueue = -102,
  InvalidRange = -160,
  QueueFull = -161,
};

// A child may run after its parent has ended, so it can hold copies of what lay in the parent's
// private memory.
struct ChildLaunch {
  // For a marker, `grid.kernel` is null.
  Grid grid;
  std::vector<std::byte> storage;
  runtime::DeviceQueue::Claim claim;
  // Whether `grid.caller.scope` is this child's own event. If not, it is that of the nearest
  // ancestor which has one.
  bool ownsScope = false;
  bool hasFailed = false;

  // Copies the arguments, and the block literal that the first of them points to, into `storage`.
  void keepArguments();
};

// Fills `arguments` and the grid's local memory size, which may be at most `limit`.
EnqueueResult layOutArguments(const HeddleEnqueue& request, Grid& grid,
                              std::span<std::byte> arguments, std::size_t limit);

std::uint64_t answerQuery(HeddleBlockQuery query, const protocol::KernelT& block,
                          const HeddleRange* range, const runtime::Device& device);

}  // namespace heddle::cpu
