// A program's native code, loaded, with its own instance of the program-scope variables.
#pragma once

#include <deque>
#include <memory>

#include "devices/cpu/kernel_code.h"
#include "protocol/binary_generated.h"
#include "protocol/messages_generated.h"
#include "runtime/device.h"

namespace heddle::runtime {

// Whether the library can rely on the sizes and offsets in the description.
bool isWellFormed(const protocol::KernelT& kernel);

class Executable : public std::enable_shared_from_this<Executable> {
 public:
  // The binary's native code is for this device.
  Executable(std::shared_ptr<const protocol::BinaryT> binary, Device& device);

  const Device& device() const { return *device_; }
  std::deque<KernelCode>& kernels() { return kernels_; }
  // The blocks that kernels enqueue, by their numbers.
  std::deque<KernelCode>& blocks() { return blocks_; }
  KernelCode* findKernel(std::string_view name);
  std::uint64_t variablesSize() const { return description_.variables_size; }

  // Throws if the compiler fails.
  std::unique_ptr<Variant> compileVariant(const KernelCode& kernel, const LaunchFacts& facts,
                                          Role role = Role::Favourite) const;

  // Null unless the build cache has it.
  std::unique_ptr<Variant> findVariant(const KernelCode& kernel, const LaunchFacts& facts) const;

 private:
  std::unique_ptr<LoadedCode> load(protocol::ExecutableT& executable) const;
  std::unique_ptr<Variant> loadVariant(protocol::ExecutableT& executable, const KernelCode& kernel,
                                       const LaunchFacts& facts) const;
  protocol::RequestT variantRequest(const protocol::KernelT& kernel,
                                    const LaunchFacts& facts) const;

  std::shared_ptr<const protocol::BinaryT> binary_;
  Ref<Device> device_;
  protocol::ExecutableT description_;
  std::unique_ptr<LoadedCode> code_;
  std::deque<KernelCode> kernels_;
  std::deque<KernelCode> blocks_;
};

}  // namespace heddle::runtime
