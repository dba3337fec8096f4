#include "devices/cuda/executable.h"

#include "devices/cuda/launch.h"
#include "devices/cuda/tuning.h"
#include "os/threads.h"
#include "protocol/channel.h"
#include "protocol/kernel_abi.h"
#include "runtime/background.h"
#include "runtime/compiler.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"

namespace heddle::cuda {

using runtime::KernelLaunch;
using runtime::LaunchFacts;

const EntryPoint& GpuKernelCode::general() {
  const std::scoped_lock lock(mutex_);
  if (!general_) general_ = executable_.module().entryPointOf(description());
  return *general_;
}

// Addresses always have 64 bits here, so only ids and the offsets within images can be too wide.
bool GpuKernelCode::suitsGeneral(const KernelLaunch& launch) {
  const protocol::KernelT& kernel = description();
  const auto isLargeImage = [](const runtime::Access& access) {
    return access.memory->type() != CL_MEM_OBJECT_BUFFER &&
           access.range.size() >= protocol::kNarrowLimit;
  };
  const bool isWide =
      launch.range().hasWideIds() || std::ranges::any_of(launch.accesses(), isLargeImage);
  const runtime::Size3& local = launch.range().local;
  return (kernel.ignores_groups || local[0] * local[1] * local[2] <= general().maxBlockSize) &&
         (!isWide || kernel.wide_addressing) &&
         (!kernel.needs_disjoint_buffers || launch.hasDisjointBuffers());
}

void GpuKernelCode::noteEnqueued(const KernelLaunch& launch) {
  general();
  if (runtime::settings().specialization < runtime::Specialization::Eager) return;

  const std::scoped_lock lock(mutex_);
  if (matching(launch) != nullptr || variants_.size() == tuning::kMaxVariants) return;
  LaunchFacts facts;
  facts.assignFrom(launch);
  variants_.push_back(executable_.compileVariant(description(), facts));
}

void GpuKernelCode::prepare(const KernelLaunch& launch) {
  if (suitsGeneral(launch)) return;
  const std::scoped_lock lock(mutex_);
  if (!cautious_ && matching(launch) == nullptr)
    cautious_ = executable_.compileVariant(description(), {.needsWideAddressing = true});
}

const EntryPoint& GpuKernelCode::select(const KernelLaunch& launch) {
  const bool suits = suitsGeneral(launch);
  const std::scoped_lock lock(mutex_);
  const Variant* variant = matching(launch);
  watch(launch, variant != nullptr ? variant->facts.count() : 0);
  if (variant != nullptr) return variant->entryPoint;
  return suits ? *general_ : cautious_->entryPoint;
}

// Of the variants that fit, it takes the one that assumes most.
const Variant* GpuKernelCode::matching(const KernelLaunch& launch) const {
  const Variant* best = nullptr;
  for (const auto& variant : variants_) {
    if ((best == nullptr || variant->facts.count() > best->facts.count()) &&
        variant->facts.holdFor(launch))
      best = variant.get();
  }
  return best;
}

// Launches are not timed, and compiling takes no time from them. So it is enough that they go on.
void GpuKernelCode::watch(const KernelLaunch& launch, std::size_t factsToBeat) {
  if (runtime::settings().specialization != runtime::Specialization::Background || isCompiling_ ||
      variants_.size() == tuning::kMaxVariants ||
      (factsToBeat != 0 && factsToBeat == LaunchFacts::countOf(launch)))
    return;

  const runtime::DefaultFloatingPoint mode;
  stable_.countChanges(launch);
  stable_.add(launch, 0);
  if (stable_.launches() == 1) stableSince_ = os::now();
  if (stable_.launches() < tuning::kLaunchesForVariant ||
      os::now() - stableSince_ < tuning::kNanosecondsForVariant)
    return;
  stable_.restart();
  if (stable_.facts().count() <= factsToBeat) return;

  runtime::runLater(runtime::Background::Specialization,
                    [this, owner = executable_.weak_from_this(), facts = stable_.facts()] {
                      const std::shared_ptr<GpuExecutable> executable = owner.lock();
                      if (!executable) return;

                      // If this throws, `isCompiling_` stays set and the kernel keeps the code that
                      // it has.
                      auto variant = executable->compileVariant(description(), facts);
                      const std::scoped_lock lock(mutex_);
                      variants_.push_back(std::move(variant));
                      isCompiling_ = false;
                    });
  isCompiling_ = true;
}

GpuExecutable::GpuExecutable(std::shared_ptr<const protocol::BinaryT> binary,
                             const runtime::Device& device, Gpu& gpu)
    : binary_(std::move(binary)), device_(device), gpu_(gpu) {
  auto description = protocol::decode<protocol::ExecutableT>(binary_->native);
  runtime::require(description.has_value(), CL_INVALID_BINARY, "the native code is malformed");
  description_ = std::move(*description);

  for (const auto& kernel : description_.kernels) {
    runtime::require(runtime::isWellFormed(*kernel), CL_INVALID_BINARY,
                     "the description of kernel {} is malformed", kernel->name);
    if (kernel->name != protocol::kInitializerKernel)
      (kernel->hidden ? blocks_ : kernels_).emplace_back(*this, *kernel);
  }
}

const Module& GpuExecutable::module() const {
  const std::scoped_lock lock(mutex_);
  if (module_) return *module_;

  auto loaded = std::make_unique<Module>(gpu_, description_.ptx);
  for (const auto& kernel : description_.kernels) {
    if (kernel->name != protocol::kInitializerKernel) continue;
    runInitializer(gpu_, loaded->entryPointOf(*kernel));
  }
  return *(module_ = std::move(loaded));
}

std::vector<std::string> GpuExecutable::kernelNames() const {
  std::vector<std::string> names(kernels_.size());
  std::ranges::transform(kernels_, names.begin(),
                         [](const auto& kernel) { return kernel.description().name; });
  return names;
}

runtime::KernelCode* GpuExecutable::findKernel(std::string_view name) {
  const auto found =
      std::ranges::find_if(kernels_, [&](const auto& it) { return it.description().name == name; });
  return found != kernels_.end() ? &*found : nullptr;
}

runtime::Executable::Variable GpuExecutable::findVariable(std::string_view name) const {
  for (const auto& variable : description_.host_variables) {
    if (variable->name == name) return {variable.get(), module().addressOf(variable->symbol)};
  }
  return {};
}

std::unique_ptr<Variant> GpuExecutable::compileVariant(const protocol::KernelT& kernel,
                                                       const LaunchFacts& facts) const {
  protocol::VariantT message = facts.toMessage(kernel);
  message.variables = description_.variables;
  for (const std::string& symbol : message.variables) {
    message.variable_addresses.push_back(
        reinterpret_cast<std::uintptr_t>(module().addressOf(symbol)));
  }
  const auto compiled =
      runtime::compileVariant(*binary_, std::move(message), device_.description());

  auto variant = std::make_unique<Variant>(facts, std::move(compiled->kernels.front()),
                                           std::make_unique<Module>(gpu_, compiled->ptx));
  variant->entryPoint = variant->module->entryPointOf(*variant->description);
  runtime::log(
      runtime::format("loaded a variant of kernel {} for {}", kernel.name, facts.describe(kernel)));
  return variant;
}

}  // namespace heddle::cuda
