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

  // In the order of the arguments that are memory objects.
  std::span<const Ref<Memory>> memories() const { return memories_; }

  // Whether it may reach memory through pointers that it was not passed.
  bool followsPointers() const { return followsPointers_; }

  // What a variant can fix of an argument: its bytes, or as many that name an image's format.
  std::span<const std::byte> fixableValue(std::uint32_t index) const;

  bool needsWideAddressing() const { return needsWideAddressing_; }
  bool hasDisjointBuffers() const;

  // Nothing if the groups differ in size, or if the kernel cannot tell.
  std::optional<Size3> uniformLocalSize() const;

  // Nothing if it has an offset.
  std::optional<Size3> globalSizeFromOrigin() const;

  // Whether it might wait for something that the host, or another kernel, does after the enqueue.
  bool mayWaitForOthers() const { return mayWaitForOthers_; }

  // Of all that bounds its loops, for a kernel with LoopBounds::Launch. Otherwise 0.
  std::uint64_t loopBoundsHash() const { return loopBoundsHash_; }

  // As it was at the enqueue. Null if there was none.
  DeviceQueue* defaultDeviceQueue() const { return defaultDeviceQueue_.get(); }

  // Null unless a kernel's `queue_t` is that one or an argument.
  DeviceQueue* findDeviceQueue(std::uint64_t address) const;

  // Turns the local arguments from sizes into offsets, once, and returns the size of the whole.
  std::uint64_t layOutLocalMemory(const protocol::KernelT& selected);

 private:
  std::uint64_t hashLoopBounds() const;

  // Holds both vectors of a typical launch.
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
