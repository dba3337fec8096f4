#include "devices/cpu/executable.h"

#include <algorithm>

#include "devices/cpu/launch.h"
#include "devices/cpu/loader.h"
#include "protocol/channel.h"
#include "protocol/kernel_abi.h"
#include "runtime/compiler.h"
#include "runtime/error.h"
#include "runtime/tool_files.h"

namespace heddle::cpu {
namespace {

EntryPoint entryPointOf(const protocol::KernelT& kernel, const LoadedCode& code) {
  runtime::require(runtime::isWellFormed(kernel), CL_INVALID_BINARY,
                   "the description of kernel {} is malformed", kernel.name);
  return {&kernel, code.address(kernel.symbol), &code};
}

void runInitializer(const EntryPoint& code) {
  runAlone({.code = &code,
            .localMemorySize =
                runtime::roundUp(code.description->static_local_size, protocol::kMemoryAlignment)});
}

}  // namespace

CpuExecutable::CpuExecutable(std::shared_ptr<const protocol::BinaryT> binary,
                             runtime::Device& device)
    : binary_(std::move(binary)), device_(device) {
  auto description = protocol::decode<protocol::ExecutableT>(binary_->native);
  runtime::require(description.has_value(), CL_INVALID_BINARY, "the native code is malformed");
  description_ = std::move(*description);

  code_ = load(description_);
  for (const auto& kernel : description_.kernels) {
    const EntryPoint entryPoint = entryPointOf(*kernel, *code_);
    if (kernel->name == protocol::kInitializerKernel) {
      runInitializer(entryPoint);
    } else {
      (kernel->hidden ? blocks_ : kernels_).emplace_back(*this, entryPoint);
    }
  }
  restoreHistories();
}

std::vector<std::string> CpuExecutable::kernelNames() const {
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const CpuKernelCode& kernel : kernels_) {
    names.push_back(kernel.description().name);
  }
  return names;
}

runtime::KernelCode* CpuExecutable::findKernel(std::string_view name) {
  const auto isNamed = [&](const CpuKernelCode& kernel) {
    return kernel.description().name == name;
  };
  const auto found = std::ranges::find_if(kernels_, isNamed);
  return found != kernels_.end() ? &*found : nullptr;
}

runtime::Executable::Variable CpuExecutable::findVariable(std::string_view name) const {
  for (const auto& variable : description_.host_variables) {
    if (variable->name == name)
      return {variable.get(), static_cast<std::byte*>(code_->address(variable->symbol))};
  }
  return {};
}

std::unique_ptr<Variant> CpuExecutable::compileVariant(const CpuKernelCode& kernel,
                                                       const LaunchFacts& facts,
                                                       bool isCandidate) const {
  const std::string& name = kernel.description().name;
  protocol::VariantT message = facts.toMessage(kernel.description());
  message.candidate = isCandidate;
  message.compute_units = device_->computeUnits();
  message.variables = description_.variables;
  for (const std::string& symbol : message.variables) {
    message.variable_addresses.push_back(reinterpret_cast<std::uintptr_t>(code_->address(symbol)));
  }
  const auto compiled =
      runtime::compileVariant(*binary_, std::move(message), device_->description());

  auto variant = std::make_unique<Variant>(std::move(compiled->kernels.front()), load(*compiled));
  if (std::string& explanation = variant->description->explanation; !explanation.empty()) {
    explanation += runtime::format("  a variant for {}\n", facts.describe(kernel.description()));
  }
  variant->entryPoint = entryPointOf(*variant->description, *variant->code);
  runtime::log(runtime::format("loaded a variant of kernel {} for {}", name,
                               facts.describe(kernel.description())));
  return variant;
}

std::unique_ptr<LoadedCode> CpuExecutable::load(protocol::ExecutableT& executable) const {
  const bool forDebugger = std::ranges::count(binary_->options, "-g") != 0;
  for (const auto& source : executable.sources) {
    const auto* text = reinterpret_cast<const std::uint8_t*>(source->text.data());
    if (source->name.find("..") != std::string::npos) continue;
    runtime::writeDebugFile(source->name, {text, source->text.size()});
  }
  return loadSharedObject(std::exchange(executable.elf, {}), forDebugger);
}

void CpuExecutable::restoreHistories() {
  // A variant that holds the addresses of variables is not cached, so every run would compile it.
  const runtime::Settings& settings = runtime::settings();
  if (!settings.cache || settings.specialization != runtime::Specialization::Background ||
      !description_.variables.empty())
    return;
  const auto cache = runtime::Cache::open(settings.cacheDirectory);
  if (!cache) return;

  const std::string program = runtime::Cache::keyOf(binary_->ir, binary_->native_tag);
  for (CpuKernelCode& kernel : kernels_) {
    const std::string name =
        runtime::format("{} {} {}", program, device_->computeUnits(), kernel.description().name);
    kernel.restoreHistory(*cache, runtime::Cache::keyOf({}, name));
  }
}

}  // namespace heddle::cpu
