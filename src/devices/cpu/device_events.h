// The events of device-side enqueue, and the children that wait for them. One lock of the owner's
// guards all of it.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "devices/cpu/child_launch.h"

namespace heddle::cpu {

// What CLK_NULL_EVENT is.
inline constexpr std::uint64_t kNoEvent = ~std::uint64_t{0};

struct DeviceEvent {
  struct Waiter {
    ChildLaunch child;
    std::size_t remaining = 0;
  };

  // What a kernel holds: the event's place in the table, and above that how often it was reused.
  std::uint64_t handle = 0;
  // The kernels' own. The event also lives until it has ended.
  std::uint32_t references = 0;
  bool isUserEvent = false;
  bool hasFailed = false;

  // Its own work, and each child below it that has not ended. It ends when this reaches 0.
  std::uint64_t unfinished = 0;
  DeviceEvent* enclosing = nullptr;
  std::vector<std::shared_ptr<Waiter>> waiters;

  std::uint64_t started = 0;
  std::uint64_t ran = 0;
  std::uint64_t completed = 0;
  std::byte* durations = nullptr;
};

class DeviceEvents {
 public:
  // Children whose wait is over go to `ready`.
  explicit DeviceEvents(std::vector<ChildLaunch>& ready) : ready_(ready) {}

  // Null if there are too many. `enclosing`, if any, does not end before the new event has.
  DeviceEvent* create(DeviceEvent* enclosing);

  // Null unless a kernel holds a reference to it.
  DeviceEvent* find(std::uint64_t handle);

  void release(DeviceEvent& event);
  void captureDurations(DeviceEvent& event, std::byte* durations);

  // Every handle is valid.
  void readyAfter(ChildLaunch child, std::span<const std::uint64_t> handles);

  // One of the things that `event`, which may be null, counts as unfinished is over.
  void finishPart(DeviceEvent* event, bool hasFailed);

  // For when no kernel is left that could set them.
  void failUserEvents();

 private:
  void end(DeviceEvent& event);
  void recycleIfUnused(DeviceEvent& event);

  std::vector<ChildLaunch>& ready_;
  std::deque<DeviceEvent> table_;
  std::vector<DeviceEvent*> unused_;
};

}  // namespace heddle::cpu
