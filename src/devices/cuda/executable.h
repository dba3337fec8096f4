// A program's code on one GPU. It is loaded when it is first needed, so that building for all
// devices starts no GPU that the application does not use.
#pragma once

#include <deque>
#include <mutex>

#include "devices/cuda/module.h"
#include "protocol/binary_generated.h"
#include "runtime/executable.h"
#include "runtime/stable_facts.h"

namespace heddle::cuda {

class GpuExecutable;

struct Variant {
  runtime::LaunchFacts facts;
  std::unique_ptr<protocol::KernelT> description;
  std::unique_ptr<Module> module;
  EntryPoint entryPoint;
};

// One kernel: its general code, and the variants that are compiled for what its launches have in
// common.
class GpuKernelCode final : public runtime::KernelCode {
 public:
  GpuKernelCode(GpuExecutable& executable, const protocol::KernelT& description)
      : KernelCode(description), executable_(executable), stable_(description) {}

  static GpuKernelCode& of(const runtime::KernelLaunch& launch) {
    return static_cast<GpuKernelCode&>(launch.code());
  }

  GpuExecutable& executable() const { return executable_; }

  void noteEnqueued(const runtime::KernelLaunch& launch) override;
  bool isBrief(const runtime::KernelLaunch& /*launch*/) const override { return false; }
  void prepare(const runtime::KernelLaunch& launch) override;

  // The code from the build.
  const EntryPoint& general();
  // The best code that is right for a launch that has been prepared.
  const EntryPoint& select(const runtime::KernelLaunch& launch);

 private:
  bool suitsGeneral(const runtime::KernelLaunch& launch);
  const Variant* matching(const runtime::KernelLaunch& launch) const;
  void watch(const runtime::KernelLaunch& launch, std::size_t factsToBeat);

  GpuExecutable& executable_;

  std::mutex mutex_;
  std::optional<EntryPoint> general_;
  // It assumes nothing, and can run the largest groups.
  std::unique_ptr<Variant> cautious_;
  std::vector<std::unique_ptr<Variant>> variants_;
  runtime::StableFacts stable_;
  std::uint64_t stableSince_ = 0;
  bool isCompiling_ = false;
};

class GpuExecutable final : public runtime::Executable,
                            public std::enable_shared_from_this<GpuExecutable> {
 public:
  GpuExecutable(std::shared_ptr<const protocol::BinaryT> binary, const runtime::Device& device,
                Gpu& gpu);

  // The blocks that kernels enqueue, by their numbers.
  std::deque<GpuKernelCode>& blocks() { return blocks_; }

  std::vector<std::string> kernelNames() const override;
  runtime::KernelCode* findKernel(std::string_view name) override;
  std::uint64_t variablesSize() const override { return description_.variables_size; }
  Variable findVariable(std::string_view name) const override;

  // Loads it and initializes its variables, unless that has been done. Throws.
  const Module& module() const;
  std::unique_ptr<Variant> compileVariant(const protocol::KernelT& kernel,
                                          const runtime::LaunchFacts& facts) const;

 private:
  std::shared_ptr<const protocol::BinaryT> binary_;
  const runtime::Device& device_;
  Gpu& gpu_;
  protocol::ExecutableT description_;
  std::deque<GpuKernelCode> kernels_;
  std::deque<GpuKernelCode> blocks_;

  mutable std::mutex mutex_;
  mutable std::unique_ptr<Module> module_;
};

}  // namespace heddle::cuda
