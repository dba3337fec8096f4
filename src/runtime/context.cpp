#include "runtime/context.h"

#include <algorithm>

#include "os/machine.h"
#include "runtime/error.h"
#include "runtime/memory_domain.h"

namespace heddle::runtime {

bool Context::contains(const Device& device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) != devices_.end() ||
         (device.parent() != nullptr && contains(*device.parent()));
}

// With a CPU in the context, the GPUs are not asked: the host must have room for a copy anyway.
std::uint64_t Context::maxAllocationSize() const {
  std::uint64_t size = 0;
  for (const Ref<Device>& device : devices_) {
    if (device->memoryDomain() == nullptr) return device->maxAllocationSize();
    size = std::max(size, device->maxAllocationSize());
  }
  return size;
}

bool Context::hasMemoryDomains() const {
  return std::ranges::any_of(devices_,
                             [](const Ref<Device>& device) { return device->memoryDomain(); });
}

std::shared_ptr<std::byte> Context::allocateShared(std::size_t size, std::size_t alignment,
                                                   bool isOnlyForDevices) const {
  for (const Ref<Device>& device : devices_) {
    MemoryDomain* domain = device->memoryDomain();
    if (domain == nullptr) continue;

    const bool staysOnDevice = isOnlyForDevices && devices_.size() == 1;
    const std::size_t slack = alignment > device->description().bufferAlignment ? alignment : 0;
    std::shared_ptr<std::byte> block = domain->allocateShared(size + slack, staysOnDevice);
    if (!block) continue;
    const auto address = reinterpret_cast<std::uintptr_t>(block.get());
    std::byte* first = block.get() + (slack != 0 ? roundUp(address, alignment) - address : 0);
    return {std::move(block), first};
  }
  const auto owner = std::make_shared<Allocation>(allocate(size, alignment, CL_OUT_OF_RESOURCES));
  return {owner, owner->data()};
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
