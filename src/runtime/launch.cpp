#include "runtime/launch.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "protocol/kernel_abi.h"
#include "runtime/error.h"

namespace heddle::runtime {
namespace {

using protocol::ArgumentKind;
using protocol::kNarrowLimit;

bool overlap(const Memory& first, const Memory& second) {
  return first.data() < second.data() + second.size() &&
         second.data() < first.data() + first.size();
}

}  // namespace

KernelLaunch::KernelLaunch(const Kernel& kernel, const Device& device, const Range& range)
    : code_(kernel.codeFor(device)), context_(kernel.context()), range_(range) {
  const protocol::KernelT& description = code_->description();
  const std::vector<Kernel::Binding>& bindings = kernel.bindings();
  memories_.reserve(bindings.size());
  arguments_.resize(kernel.arguments().size());
  std::ranges::copy(kernel.arguments(), arguments_.data());

  std::size_t reach = kernel.indirectReach();
  followsPointers_ = reach != 0;
  mayWaitForOthers_ = followsPointers_ || description.calls_host;

  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Kernel::Binding& binding = bindings[index];
    const protocol::ArgumentT& argument = *description.arguments[index];
    require(binding.isSet, CL_INVALID_KERNEL_ARGS, "argument {} ({}) of kernel {} is not set",
            index, argument.name, description.name);
    reach = std::max(reach, binding.reach);
    followsPointers_ |= binding.isPointer;
    mayWaitForOthers_ |= binding.isConcurrent || argument.kind == ArgumentKind::Pipe;
    if (binding.object.empty()) continue;

    Object* object = binding.object.get();
    require(object != nullptr, CL_INVALID_KERNEL_ARGS,
            "the object in argument {} ({}) of kernel {} has been released", index, argument.name,
            description.name);
    if (object->handle()->kind != Kind::Memory) {
      otherObjects_.emplace_back(object);
      continue;
    }

    const Memory& memory = *memories_.emplace_back(static_cast<Memory*>(object));
    reach = std::max(reach, memory.size());
    followsPointers_ |= memory.isAddressable();
    mayWaitForOthers_ |= memory.isConcurrent();
  }

  if (followsPointers_) reach = std::max(reach, kernel.context().sharedMemory().largestSize());
  needsWideAddressing_ = reach >= kNarrowLimit || range.hasWideIds();
  if (description.calls_host) defaultDeviceQueue_ = kernel.context().defaultQueues().of(device);
  if (description.loop_bounds == protocol::LoopBounds::Launch) loopBoundsHash_ = hashLoopBounds();
}

std::uint64_t KernelLaunch::hashLoopBounds() const {
  const std::array sizes{range_.offset, range_.global, range_.local};
  std::uint64_t hash = XXH3_64bits(sizes.data(), sizeof sizes);
  for (const auto& argument : code_->description().arguments) {
    if (argument->bounds_loops) {
      hash = XXH3_64bits_withSeed(&arguments_[argument->offset], argument->size, hash);
    }
  }
  return hash;
}

DeviceQueue* KernelLaunch::findDeviceQueue(std::uint64_t address) const {
  auto* queue = reinterpret_cast<DeviceQueue*>(address);
  const bool isKnown = queue == defaultDeviceQueue_.get() ||
                       std::ranges::count(otherObjects_, queue, &Ref<Object>::get) != 0;
  return isKnown ? queue : nullptr;
}

std::span<const std::byte> KernelLaunch::valueOf(const protocol::FixableT& fixable) const {
  const protocol::ArgumentT& argument = *code_->description().arguments[fixable.argument];
  const std::byte* value = &arguments_[argument.offset + fixable.offset];
  // An image's description starts with its format.
  if (argument.kind == ArgumentKind::Image) std::memcpy(&value, value, argument.size);
  return {value, fixable.size};
}

bool KernelLaunch::hasDisjointBuffers() const {
  if (followsPointers_) return false;

  for (std::size_t first = 0; first < memories_.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      if (overlap(*memories_[first], *memories_[second])) return false;
    }
  }
  return true;
}

std::optional<Size3> KernelLaunch::uniformLocalSize() const {
  if (code_->description().ignores_groups || !range_.hasOnlyWholeGroups()) return std::nullopt;
  return range_.local;
}

std::optional<Size3> KernelLaunch::globalSizeFromOrigin() const {
  if (range_.offset != Size3{0, 0, 0}) return std::nullopt;
  return range_.global;
}

std::uint64_t KernelLaunch::layOutLocalMemory(const protocol::KernelT& selected) {
  std::uint64_t end = roundUp(selected.static_local_size, protocol::kMemoryAlignment);
  for (const auto& argument : code_->description().arguments) {
    if (argument->kind != ArgumentKind::Local) continue;

    std::uint64_t size = 0;
    std::memcpy(&size, &arguments_[argument->offset], sizeof size);
    std::memcpy(&arguments_[argument->offset], &end, sizeof end);
    end += roundUp(size, protocol::kMemoryAlignment);
  }
  return end;
}

KernelCommand::KernelCommand(Queue& queue, cl_command_type type, const Kernel& kernel,
                             const Range& range)
    : Command(queue, type), launch_(std::in_place, kernel, queue.device(), range) {
  if (range.items() != 0) launch_->code().noteEnqueued(*launch_);
  if (launch_->followsPointers()) noteSharedMemory(kernel);
}

void KernelCommand::noteSharedMemory(const Kernel& kernel) {
  if (kernel.indirectReach() != 0) return noteAccessAnywhere();

  for (const Ref<Memory>& memory : launch_->memories()) {
    if (memory->isAddressable()) noteAccess(memory->data());
  }
  for (std::size_t index = 0; index < kernel.bindings().size(); ++index) {
    if (!kernel.bindings()[index].isPointer) continue;
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer),
                &launch_->arguments()[launch_->code().description().arguments[index]->offset],
                sizeof pointer);
    noteAccess(pointer);
  }
}

void KernelCommand::prepare() {
  if (launch_->range().items() != 0) launch_->code().prepare(*launch_);
}

Activity KernelCommand::activity() const {
  return {"kernel", readableName(launch_->code().description().name), launch_->range().items()};
}

bool KernelCommand::isBrief() const {
  return !launch_->mayWaitForOthers() && launch_->code().isBrief(*launch_);
}

}  // namespace heddle::runtime
