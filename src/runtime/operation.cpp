#include "runtime/operation.h"

#include <algorithm>

#include "os/threads.h"

namespace heddle::runtime {

bool SharedUse::includes(const SharedBlock& block) const {
  // A pointer just past the end counts too, since a kernel may index backwards from it.
  const auto isWithin = [&](const void* pointer) {
    return pointer >= block.start && pointer <= block.start + block.size;
  };
  return isUnknown || std::ranges::any_of(pointers, isWithin);
}

void Operation::noteSharedMemory(SharedUse& use) const {
  for (const Access& access : accesses()) {
    if (access.memory && access.memory->isAddressable())
      use.pointers.push_back(access.memory->addressIn(nullptr));
  }
}

void Operation::prepare() const {
  for (const auto& [memory, domain, range, use] : accesses()) {
    if (memory && memory->storage().migrates())
      memory->storage().acquire(domain, memory->inStorage(range), use);
  }
}

void Operation::markWrites() const {
  for (const auto& [memory, domain, range, use] : accesses()) {
    if (memory && use != Use::Read) memory->storage().markWritten(memory->inStorage(range));
  }
}

void Operation::run(Device& device) const {
  if (!isProfiling()) return execute(device);

  const std::uint64_t start = os::now();
  execute(device);
  recordActivity(activity(), start);
}

}  // namespace heddle::runtime
