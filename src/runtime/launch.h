#pragma once

#include <memory_resource>

#include "runtime/device_queue.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"
#include "runtime/range.h"

namespace heddle::runtime {

// A kernel with the arguments that it had when it was enqueued. It keeps their objects alive.
class KernelLaunch {
 public:
  // Throws if an argument is not set, or its object has been released.
  KernelLaunch(const Kernel& kernel, const Device& device, const Range& range);

  KernelCode& code() const { return *code_; }
  Context& context() const { return context_; }
  const Range& range() const { return range_; }
  std::span<const std::byte> arguments() const { return arguments_; }

  // The arguments that are memory objects, in their order.
  std::span<const Ref<Memory>> memories() const { return memories_; }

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

  // Turns the local arguments from sizes into offsets, and returns the size of all local memory. It
  // may be called only once.
  std::uint64_t layOutLocalMemory(const protocol::KernelT& selected);

 private:
  std::uint64_t hashLoopBounds() const;

  // The vectors of a typical launch fit in here, which saves their allocations.
  std::array<std::byte, 160> inlineMemory_;
  std::pmr::monotonic_buffer_resource memory_{inlineMemory_.data(), inlineMemory_.size(),
                                              std::pmr::new_delete_resource()};

  std::shared_ptr<KernelCode> code_;
  Context& context_;
  Range range_;
  std::pmr::vector<std::byte> arguments_{&memory_};
  std::pmr::vector<Ref<Memory>> memories_{&memory_};
  std::pmr::vector<Ref<Object>> otherObjects_{&memory_};
  Ref<DeviceQueue> defaultDeviceQueue_;
  std::uint64_t loopBoundsHash_ = 0;
  bool needsWideAddressing_ = false;
  bool followsPointers_ = false;
  bool mayWaitForOthers_ = false;
};

class KernelCommand final : public Command {
 public:
  KernelCommand(Queue& queue, cl_command_type type, const Kernel& kernel, const Range& range);

 private:
  void noteSharedMemory(const Kernel& kernel);

  bool avoidsCaller() const override { return launch_->code().description().may_wait; }
  bool isBrief() const override;
  bool claimsCaller() override { return launch_->code().fires("caller-runs"); }
  void prepare() override;
  void execute(Device& device) override { device.run(*launch_); }
  Activity activity() const override;
  void releaseResources() override { launch_.reset(); }

  std::optional<KernelLaunch> launch_;
};

}  // namespace heddle::runtime
