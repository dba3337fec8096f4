// A queue that kernels enqueue to. The device runs their children as part of the host's command, so
// this object only counts how much of its size the waiting children use.
#pragma once

#include "runtime/queue.h"

namespace heddle::runtime {

// Memory is taken only for children that wait, so a large queue costs nothing.
inline constexpr cl_uint kPreferredDeviceQueueSize = 16 << 20;
inline constexpr cl_uint kMaxDeviceQueueSize = 1 << 30;
inline constexpr cl_uint kMaxDeviceQueues = 1024;

// The limit applies to each command of the host separately.
inline constexpr cl_uint kMaxDeviceEvents = 1 << 20;

class DeviceQueue final : public Queue {
 public:
  struct Unclaim {
    std::size_t bytes;
    void operator()(DeviceQueue* queue) const { queue->used_ -= bytes; }
  };

  using Claim = std::unique_ptr<DeviceQueue, Unclaim>;

  DeviceQueue(Context& context, Device& device, cl_command_queue_properties properties,
              PropertyList propertyList, cl_uint size)
      : Queue(context, device, properties, std::move(propertyList)), size_(size) {}

  cl_uint size() const { return size_; }

  // Reserves that much of the queue's size. Returns null if the queue is too full.
  Claim claim(std::size_t bytes) {
    Claim claim(this, Unclaim{bytes});
    if (used_.fetch_add(bytes) + bytes > size_) claim.reset();
    return claim;
  }

 private:
  cl_uint size_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace heddle::runtime
