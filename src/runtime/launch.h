#pragma once

#include <memory_resource>

#include "runtime/device_queue.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"
#include "runtime/range.h"

namespace heddle::runtime {

// A kernel with the arguments that it had when it was enqueued. It keeps their objects alive.
class KernelLaunch final : public Operation {
 public:
  // Throws if an argument is not set, its object has been released, or the device has no room.
  KernelLaunch(const Kernel& kernel, Device& device, const Range& range);

  KernelCode& code() const { return *code_; }
  Context& context() const { return context_; }
  const Device& device() const { return device_; }
  const Range& range() const { return range_; }
  // A local argument holds its size here.
  std::span<const std::byte> arguments() const { return arguments_; }

  // Returns null unless that argument is a memory object.
  Memory* memoryOf(std::size_t argument) const;

  // Whether it may reach memory through pointers that it was not passed.
  bool followsPointers() const { return followsPointers_; }

  // For an image, these are the bytes of its format.
  std::span<const std::byte> valueOf(const protocol::FixableT& fixable) const;

  bool needsWideAddressing() const { return needsWideAddressing_; }
  bool hasDisjointBuffers() const;

  // Returns nothing if the groups differ in size, or if the kernel does not depend on their size.
  std::optional<Size3> uniformLocalSize() const;

  // Returns nothing if the launch has a global offset.
  std::optional<Size3> globalSizeFromOrigin() const;

  // Whether it might wait for something that the host, or another kernel, does after the enqueue.
  bool mayWaitForOthers() const { return mayWaitForOthers_; }

  // A hash of the range and the arguments that decide the trip counts of the kernel's loops. It is
  // 0 unless the kernel has LoopBounds::Launch.
  std::uint64_t loopBoundsHash() const { return loopBoundsHash_; }

  // The default device queue at the time of the enqueue, or null if there was none.
  DeviceQueue* defaultDeviceQueue() const { return defaultDeviceQueue_.get(); }

  // Validates a kernel's `queue_t`. Returns null unless it is the default queue or an argument.
  DeviceQueue* findDeviceQueue(std::uint64_t address) const;

  std::span<const Access> accesses() const override { return accesses_; }
  void noteSharedMemory(SharedUse& use) const override;
  bool isBrief(const Device& device) const override;
  bool claimsCaller() const override { return code_->fires("caller-runs"); }
  bool avoidsCaller() const override { return code_->description().may_wait; }
  bool involvesHost() const override { return code_->description().calls_host; }
  void prepare() const override;

 private:
  void bind(Memory& memory, std::size_t index, MemoryDomain* domain);
  std::uint64_t hashLoopBounds() const;
  void execute(Device& device) const override;
  Activity activity() const override;

  // The vectors of a typical launch fit in here, which saves their allocations.
  std::array<std::byte, 320> inlineMemory_;
  std::pmr::monotonic_buffer_resource memory_{inlineMemory_.data(), inlineMemory_.size(),
                                              std::pmr::new_delete_resource()};

  std::shared_ptr<KernelCode> code_;
  Context& context_;
  const Device& device_;
  Range range_;
  std::pmr::vector<std::byte> arguments_{&memory_};
  // There is an access for each argument that is a memory object.
  std::pmr::vector<Access> accesses_{&memory_};
  std::pmr::vector<std::uint32_t> accessedArguments_{&memory_};
  std::pmr::vector<const void*> pointers_{&memory_};
  std::pmr::vector<Ref<Object>> otherObjects_{&memory_};
  Ref<DeviceQueue> defaultDeviceQueue_;
  std::uint64_t loopBoundsHash_ = 0;
  bool needsWideAddressing_ = false;
  bool followsPointers_ = false;
  bool reachesAnywhere_ = false;
  bool mayWaitForOthers_ = false;
};

// A launch's arguments as its code takes them: the local ones are offsets into local memory.
class LaidOutArguments {
 public:
  LaidOutArguments(const KernelLaunch& launch, const protocol::KernelT& selected);
  LaidOutArguments(const LaidOutArguments&) = delete;

  std::span<const std::byte> bytes() const { return bytes_; }
  std::uint64_t localMemorySize() const { return localMemorySize_; }

 private:
  std::array<std::byte, kMaxArgumentsSize> inlineMemory_;
  std::vector<std::byte> largerMemory_;
  std::span<std::byte> bytes_;
  std::uint64_t localMemorySize_;
};

}  // namespace heddle::runtime
