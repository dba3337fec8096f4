// A block that a kernel enqueues.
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

// One that runs later, so it has copies of what lay in its parent's private memory.
struct ChildLaunch {
  // Without a kernel for a marker.
  Grid grid;
  std::vector<std::byte> storage;
  runtime::DeviceQueue::Claim claim;
  // If not, `grid.caller.scope` is the event of its nearest ancestor that has one.
  bool ownsScope = false;
  bool hasFailed = false;

  // Points `grid.arguments` to a copy of them and of the literal that the first of them names.
  void keepArguments();
};

// Nothing unless the block can be launched so. A range without a local size gets one.
std::optional<runtime::Range> childRange(const HeddleRange& given, const protocol::KernelT& block,
                                         unsigned threads);

// Fills `arguments` and the grid's local memory size.
EnqueueResult layOutArguments(const HeddleEnqueue& request, Grid& grid,
                              std::span<std::byte> arguments);

std::uint64_t answerQuery(HeddleBlockQuery query, const protocol::KernelT& block,
                          const HeddleRange* range, unsigned threads);

}  // namespace heddle::cpu
