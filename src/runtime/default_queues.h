#pragma once

#include <map>
#include <mutex>

#include "runtime/object.h"

namespace heddle::runtime {

class Device;
class DeviceQueue;

// The default on-device queue of each device of a context. A queue keeps its context alive, so it
// stays here only while the application holds it.
class DefaultQueues {
 public:
  // Returns null if the device has none.
  Ref<DeviceQueue> of(const Device& device) const;

  void set(DeviceQueue& queue);

  // Returns the queue that is the default afterwards.
  Ref<DeviceQueue> setUnlessPresent(DeviceQueue& queue);

  void forget(const DeviceQueue& queue);

 private:
  mutable std::mutex mutex_;
  std::map<const Device*, Ref<Object>> queues_;
};

}  // namespace heddle::runtime
