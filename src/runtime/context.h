#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/default_queues.h"
#include "runtime/destructor_callbacks.h"
#include "runtime/device.h"
#include "runtime/shared_memory.h"

namespace heddle::runtime {

class Queue;

using Devices = std::vector<Ref<Device>>;

class Context : public Object {
 public:
  static constexpr Kind kKind = Kind::Context;

  using Properties = std::vector<cl_context_properties>;
  using Listener = std::function<void(const char* message)>;

  // Queues add and remove themselves.
  struct Queues {
    std::mutex mutex;
    std::set<Queue*> members;
  };

  Context(Devices devices, Properties properties, Listener listener)
      : devices_(std::move(devices)),
        properties_(std::move(properties)),
        listener_(std::move(listener)) {}

  Context* owner() override { return this; }

  const Devices& devices() const { return devices_; }
  // A sub-device is in every context that its parent is in.
  bool contains(const Device& device) const;
  const Properties& properties() const { return properties_; }
  std::uint64_t maxAllocationSize() const;
  // Whether some device has memory of its own.
  bool hasMemoryDomains() const;
  bool scramblesNewMemory() const { return devices_.front()->description().scramblesNewMemory; }

  // Allocates on the host. Throws `code` if its memory is used up.
  Allocation allocate(std::size_t size, std::size_t alignment, cl_int code) const;

  // Allocates what every device reaches at one address, and so does the host unless it need not.
  std::shared_ptr<std::byte> allocateShared(std::size_t size, std::size_t alignment,
                                            bool isOnlyForDevices = false) const;

  Queues& queues() { return queues_; }
  SharedMemory& sharedMemory() { return sharedMemory_; }
  DefaultQueues& defaultQueues() { return defaultQueues_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  // Tells the context's callback, if there is a context, and the log why something failed.
  static void report(const Context* context, std::string_view action, const char* reason) noexcept;

 private:
  DestructorCallbacks destructorCallbacks_;
  Devices devices_;
  Properties properties_;
  Listener listener_;
  Queues queues_;
  SharedMemory sharedMemory_;
  DefaultQueues defaultQueues_;
};

// An object that belongs to a context and keeps it alive.
class ContextObject : public Object {
 public:
  explicit ContextObject(Context& context) : context_(context) {}

  Context* owner() final { return context_.get(); }
  Context& context() const { return *context_; }

 private:
  Ref<Context> context_;
};

}  // namespace heddle::runtime
