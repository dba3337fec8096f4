#include "runtime/launch.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/image.h"

namespace heddle::runtime {
namespace {

using protocol::ArgumentKind;
using protocol::kNarrowLimit;

std::uint64_t wordAt(std::span<const std::byte> arguments, const protocol::ArgumentT& argument) {
  std::uint64_t word = 0;
  std::memcpy(&word, &arguments[argument.offset], sizeof word);
  return word;
}

}  // namespace

KernelLaunch::KernelLaunch(const Kernel& kernel, Device& device, const Range& range)
    : code_(kernel.codeFor(device)), context_(kernel.context()), device_(device), range_(range) {
  const protocol::KernelT& description = code_->description();
  const std::vector<Kernel::Binding>& bindings = kernel.bindings();
  const auto objects =
      std::ranges::count(bindings, false, [](auto& it) { return it.object.empty(); });
  accesses_.reserve(objects);
  accessedArguments_.reserve(objects);
  arguments_.resize(kernel.arguments().size());
  std::ranges::copy(kernel.arguments(), arguments_.data());

  std::size_t reach = kernel.indirectReach();
  followsPointers_ = reachesAnywhere_ = reach != 0;
  mayWaitForOthers_ = followsPointers_ || description.calls_host;

  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Kernel::Binding& binding = bindings[index];
    const protocol::ArgumentT& argument = *description.arguments[index];
    require(binding.isSet, CL_INVALID_KERNEL_ARGS, "argument {} ({}) of kernel {} is not set",
            index, argument.name, description.name);
    reach = std::max(reach, binding.reach);
    followsPointers_ |= binding.isPointer;
    mayWaitForOthers_ |= binding.isConcurrent || argument.kind == ArgumentKind::Pipe;
    if (binding.isPointer)
      pointers_.push_back(reinterpret_cast<void*>(wordAt(arguments_, argument)));
    if (binding.object.empty()) continue;

    Object* object = binding.object.get();
    require(object != nullptr, CL_INVALID_KERNEL_ARGS,
            "the object in argument {} ({}) of kernel {} has been released", index, argument.name,
            description.name);
    if (object->handle()->kind != Kind::Memory) {
      otherObjects_.emplace_back(object);
      continue;
    }

    auto& memory = static_cast<Memory&>(*object);
    bind(memory, index, device.memoryDomain());
    reach = std::max(reach, memory.size());
    followsPointers_ |= memory.isAddressable();
    mayWaitForOthers_ |= memory.isConcurrent();
  }

  if (followsPointers_) reach = std::max(reach, kernel.context().sharedMemory().largestSize());
  needsWideAddressing_ = reach >= kNarrowLimit || range.hasWideIds();
  if (description.calls_host) defaultDeviceQueue_ = kernel.context().defaultQueues().of(device);
  if (description.loop_bounds == protocol::LoopBounds::Launch) loopBoundsHash_ = hashLoopBounds();
}

void KernelLaunch::bind(Memory& memory, std::size_t index, MemoryDomain* domain) {
  const protocol::ArgumentT& argument = *code_->description().arguments[index];
  const void* address = memory.kernelArgument(domain);
  std::memcpy(&arguments_[argument.offset], static_cast<const void*>(&address), sizeof address);
  accesses_.push_back(
      {memory, domain, {0, memory.size()}, argument.is_only_read ? Use::Read : Use::Modify});
  accessedArguments_.push_back(index);
}

Memory* KernelLaunch::memoryOf(std::size_t argument) const {
  const auto found = std::ranges::find(accessedArguments_, argument);
  if (found == accessedArguments_.end()) return nullptr;
  return accesses_[found - accessedArguments_.begin()].memory.get();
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
  if (argument.kind != ArgumentKind::Image)
    return {&arguments_[argument.offset + fixable.offset], fixable.size};

  const HeddleFormat& format = static_cast<Image*>(memoryOf(fixable.argument))->layout().format;
  return {reinterpret_cast<const std::byte*>(&format), fixable.size};
}

bool KernelLaunch::hasDisjointBuffers() const {
  if (followsPointers_) return false;

  for (std::size_t first = 0; first < accesses_.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      if (accesses_[first].memory->overlaps(*accesses_[second].memory)) return false;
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

void KernelLaunch::noteSharedMemory(SharedUse& use) const {
  Operation::noteSharedMemory(use);
  use.pointers.insert(use.pointers.end(), pointers_.begin(), pointers_.end());
  use.isUnknown |= reachesAnywhere_;
}

bool KernelLaunch::isBrief(const Device& /*device*/) const {
  return !mayWaitForOthers_ && code_->isBrief(*this);
}

void KernelLaunch::prepare() const {
  if (range_.items() == 0) return;
  code_->prepare(*this);
  Operation::prepare();
}

void KernelLaunch::execute(Device& device) const {
  if (range_.items() != 0) device.run(*this);
}

Activity KernelLaunch::activity() const {
  return {"kernel", readableName(code_->description().name), range_.items()};
}

LaidOutArguments::LaidOutArguments(const KernelLaunch& launch, const protocol::KernelT& selected)
    : localMemorySize_(roundUp(selected.static_local_size, protocol::kMemoryAlignment)) {
  const std::span<const std::byte> given = launch.arguments();
  if (given.size() > inlineMemory_.size()) largerMemory_.resize(given.size());
  bytes_ = {largerMemory_.empty() ? inlineMemory_.data() : largerMemory_.data(), given.size()};
  std::ranges::copy(given, bytes_.begin());

  for (const auto& argument : launch.code().description().arguments) {
    if (argument->kind != ArgumentKind::Local) continue;
    std::memcpy(&bytes_[argument->offset], &localMemorySize_, sizeof localMemorySize_);
    localMemorySize_ += roundUp(wordAt(given, *argument), protocol::kMemoryAlignment);
  }
}

}  // namespace heddle::runtime
