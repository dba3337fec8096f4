#include "runtime/context.h"

#include <algorithm>

#include "os/machine.h"
#include "runtime/error.h"

namespace heddle::runtime {

bool Context::contains(const Device& device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) != devices_.end() ||
         (device.parent() != nullptr && contains(*device.parent()));
}

std::uint64_t Context::maxAllocationSize() const {
  std::uint64_t size = 0;
  for (const Ref<Device>& device : devices_) {
    size = std::max(size, device->description().maxAllocationSize());
  }
  return size;
}

bool Context::hasMemoryDomains() const {
  return std::ranges::any_of(devices_,
                             [](const Ref<Device>& device) { return device->memoryDomain(); });
}

Allocation Context::allocate(std::size_t size, std::size_t alignment, cl_int code) const {
  static const std::uint64_t capacity = os::usableMemory();
  const std::size_t used = Allocation::totalSize();
  require(size <= capacity && used <= capacity - size, code,
          "there is no room for {} bytes: {} of the host's {} are in use", size, used, capacity);
  try {
    Allocation allocation(size, alignment);
    if (scramblesNewMemory()) allocation.scramble();
    return allocation;
  } catch (const std::bad_alloc&) {
    fail(code, "the system has no room for {} bytes", size);
  }
}

void Context::report(const Context* context, std::string_view action, const char* reason) noexcept {
  try {
    const std::string message = format("{}: {}", action, reason);
    log(message);
    if (context != nullptr && context->listener_) context->listener_(message.c_str());
  } catch (...) {
    log(reason);
  }
}

}  // namespace heddle::runtime
