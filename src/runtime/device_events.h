// The events of device-side enqueue within one command of the host. It takes no lock.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/device_queue.h"

namespace heddle::runtime {

// The value of CLK_NULL_EVENT.
inline constexpr std::uint64_t kNoEvent = ~std::uint64_t{0};

struct DeviceEvent {
  struct Waiter {
    std::function<void(bool hasFailed)> resume;
    std::size_t remaining = 0;
    bool hasFailed = false;
  };

  // What a kernel holds. The low half is the event's index in the table, and the high half counts
  // the reuses of that entry, so that a stale handle is recognized.
  std::uint64_t handle = 0;
  // The references that kernels hold. Without any, the event still lives until it has ended.
  std::uint32_t references = 0;
  bool isUserEvent = false;
  bool hasFailed = false;

  // Counts its own work, and each descendant that has not ended. The event ends when this reaches
  // 0.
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
  // Returns null if there are too many events. `enclosing`, if any, does not end before the new
  // event has.
  DeviceEvent* create(DeviceEvent* enclosing);

  // Returns null unless a kernel holds a reference to that event.
  DeviceEvent* find(std::uint64_t handle);

  void release(DeviceEvent& event);
  void captureDurations(DeviceEvent& event, std::byte* durations);

  // Calls `resume` once those events have ended, which may be at once. The caller has checked the
  // handles.
  void whenEnded(std::span<const std::uint64_t> handles,
                 std::function<void(bool hasFailed)> resume);

  // Counts down the unfinished work of `event`, which may be null, and ends it at 0.
  void finishPart(DeviceEvent* event, bool hasFailed);

  // Called when no kernel is left that could set them, so that their waiters end.
  void failUserEvents();

 private:
  void end(DeviceEvent& event);
  void recycleIfUnused(DeviceEvent& event);

  std::deque<DeviceEvent> table_;
  std::vector<DeviceEvent*> unused_;
};

}  // namespace heddle::runtime
