#include "runtime/device_events.h"

#include <cstring>

#include "os/threads.h"

namespace heddle::runtime {
namespace {

constexpr std::uint64_t kOneReuse = std::uint64_t{1} << 32;

void writeDurations(const DeviceEvent& event) {
  if (event.durations == nullptr || event.isUserEvent || event.hasFailed) return;
  const std::array durations{event.ran - event.started, event.completed - event.started};
  std::memcpy(event.durations, durations.data(), sizeof durations);
}

}  // namespace

DeviceEvent* DeviceEvents::create(DeviceEvent* enclosing) {
  if (unused_.empty()) {
    if (table_.size() == kMaxDeviceEvents) return nullptr;
    table_.push_back({.handle = table_.size()});
    unused_.push_back(&table_.back());
  }

  DeviceEvent* event = unused_.back();
  unused_.pop_back();
  *event = {.handle = event->handle + kOneReuse,
            .references = 1,
            .unfinished = 1,
            .enclosing = enclosing};
  if (enclosing != nullptr) ++enclosing->unfinished;
  return event;
}

DeviceEvent* DeviceEvents::find(std::uint64_t handle) {
  if (handle % kOneReuse >= table_.size()) return nullptr;
  DeviceEvent& event = table_[handle % kOneReuse];
  return event.handle == handle && event.references > 0 ? &event : nullptr;
}

void DeviceEvents::release(DeviceEvent& event) {
  --event.references;
  recycleIfUnused(event);
}

void DeviceEvents::captureDurations(DeviceEvent& event, std::byte* durations) {
  event.durations = durations;
  if (event.unfinished == 0) writeDurations(event);
}

void DeviceEvents::whenEnded(std::span<const std::uint64_t> handles,
                             std::function<void(bool hasFailed)> resume) {
  const auto waiter = std::make_shared<DeviceEvent::Waiter>(std::move(resume));
  for (const std::uint64_t handle : handles) {
    DeviceEvent& event = *find(handle);
    if (event.unfinished == 0) {
      waiter->hasFailed |= event.hasFailed;
    } else {
      event.waiters.push_back(waiter);
      ++waiter->remaining;
    }
  }
  if (waiter->remaining == 0) waiter->resume(waiter->hasFailed);
}

void DeviceEvents::finishPart(DeviceEvent* event, bool hasFailed) {
  for (; event != nullptr; event = event->enclosing) {
    event->hasFailed |= hasFailed;
    if (--event->unfinished > 0) return;
    hasFailed = event->hasFailed;
    end(*event);
  }
}

void DeviceEvents::failUserEvents() {
  for (DeviceEvent& event : table_) {
    if (event.isUserEvent && event.unfinished > 0) finishPart(&event, true);
  }
}

void DeviceEvents::end(DeviceEvent& event) {
  event.completed = os::now();
  writeDurations(event);

  for (const auto& waiter : std::exchange(event.waiters, {})) {
    waiter->hasFailed |= event.hasFailed;
    if (--waiter->remaining == 0) waiter->resume(waiter->hasFailed);
  }
  recycleIfUnused(event);
}

void DeviceEvents::recycleIfUnused(DeviceEvent& event) {
  if (event.references == 0 && event.unfinished == 0) unused_.push_back(&event);
}

}  // namespace heddle::runtime
