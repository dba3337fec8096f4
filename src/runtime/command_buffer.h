// cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch: a list of operations that is
// checked once and run many times.
#pragma once

#include <mutex>
#include <optional>

#include "runtime/launch.h"

namespace heddle::runtime {

// A command can wait only for those recorded before it, so running them in order meets every
// synchronization point. Each is shared with the recordings from before an update.
class Recording {
 public:
  using Operations = std::vector<std::shared_ptr<const Operation>>;

  explicit Recording(Operations operations);

  const Operations& operations() const { return operations_; }
  bool avoidsCaller() const { return avoidsCaller_; }
  bool involvesHost() const { return involvesHost_; }

 private:
  Operations operations_;
  bool avoidsCaller_;
  bool involvesHost_;
};

// One run of a command buffer, as it was when it was enqueued.
class Replay final : public Operation {
 public:
  explicit Replay(std::shared_ptr<const Recording> recording) : recording_(std::move(recording)) {}

  void noteSharedMemory(SharedUse& use) const override { use.isUnknown = true; }
  bool isBrief(const Device& /*device*/) const override { return false; }
  bool avoidsCaller() const override { return recording_->avoidsCaller(); }
  bool involvesHost() const override { return recording_->involvesHost(); }

 private:
  void execute(Device& device) const override;

  std::shared_ptr<const Recording> recording_;
};

class CommandBuffer;

// A recorded launch that the application may change. Its command buffer owns it.
class MutableLaunch final : public Object {
 public:
  static constexpr Kind kKind = Kind::MutableCommand;

  // All from which its operation is made.
  struct State {
    // A clone, with the launch's arguments.
    Ref<Kernel> kernel;
    Range range;
    bool hasLocalSize = false;
  };

  MutableLaunch(CommandBuffer& buffer, Kernel& original, std::vector<cl_properties> properties,
                cl_mutable_dispatch_fields_khr fields, State state)
      : buffer(buffer),
        original(original),
        properties(std::move(properties)),
        fields(fields),
        state(std::move(state)) {}

  Context* owner() override { return &original->context(); }

  CommandBuffer& buffer;
  const Ref<Kernel> original;
  const std::vector<cl_properties> properties;
  const cl_mutable_dispatch_fields_khr fields;
  State state;
  std::size_t position = 0;
};

class CommandBuffer final : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::CommandBuffer;

  struct Update {
    MutableLaunch::State state;
    std::shared_ptr<const Operation> operation;
  };

  CommandBuffer(Queue& queue, std::vector<cl_properties> properties, bool isMutable,
                bool promisesGroups)
      : ContextObject(queue.context()),
        queue_(queue),
        properties_(std::move(properties)),
        isMutable_(isMutable),
        promisesGroups_(promisesGroups) {}

  Queue& queue() const { return *queue_; }
  const std::vector<cl_properties>& properties() const { return properties_; }
  bool isMutable() const { return isMutable_; }
  // Whether the application has asserted that no update adds work-groups.
  bool promisesGroups() const { return promisesGroups_; }

  // Throws if it has been finalized.
  void checkIsRecording() const;
  bool isFinalized() const { return isFinalized_; }
  std::size_t size() const;

  // Returns the command's position. The operation is null for a launch that still lacks arguments.
  std::size_t record(std::shared_ptr<const Operation> operation, MutableLaunch* launch = nullptr);
  void finalize();
  void update(const std::map<MutableLaunch*, Update>& updates);

  // Returns null unless it is finalized and every launch has its arguments.
  std::shared_ptr<const Recording> recording() const;

 private:
  void publish();

  Ref<Queue> queue_;
  std::vector<cl_properties> properties_;
  bool isMutable_;
  bool promisesGroups_;
  std::atomic<bool> isFinalized_ = false;

  mutable std::mutex mutex_;
  Recording::Operations operations_;
  std::vector<Ref<MutableLaunch>> launches_;
  std::shared_ptr<const Recording> recording_;
};

}  // namespace heddle::runtime
