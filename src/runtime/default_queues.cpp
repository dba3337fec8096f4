#include "runtime/default_queues.h"

#include "runtime/device_queue.h"

namespace heddle::runtime {

Ref<DeviceQueue> DefaultQueues::of(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  const auto found = queues_.find(&device);
  return found != queues_.end() ? static_cast<DeviceQueue*>(found->second.get()) : nullptr;
}

void DefaultQueues::set(DeviceQueue& queue) {
  const std::scoped_lock lock(mutex_);
  queues_[&queue.device()] = &queue;
}

Ref<DeviceQueue> DefaultQueues::setUnlessPresent(DeviceQueue& queue) {
  const std::scoped_lock lock(mutex_);
  return static_cast<DeviceQueue*>(
      queues_.try_emplace(&queue.device(), &queue).first->second.get());
}

void DefaultQueues::forget(const DeviceQueue& queue) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queues_, [&](const auto& entry) { return entry.second.get() == &queue; });
}

}  // namespace heddle::runtime
