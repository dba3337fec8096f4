#include "devices/cpu/executable.h"

#include <algorithm>

#include "devices/cpu/launch.h"
#include "devices/cpu/loader.h"
#include "os/threads.h"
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

std::unique_ptr<Variant> CpuExecutable::compileVariant(const CpuKernelCode& kernel,
                                                       const LaunchFacts& facts, Role role) const {
  auto request = variantRequest(kernel.description(), facts);
  request.variant->candidate = role == Role::Candidate;
  const std::uint64_t start = os::now();
  const protocol::ReplyT reply = runtime::compile(request, device_->hardware().target);
  runtime::require(reply.status == protocol::Status::Success && reply.executable,
                   CL_OUT_OF_RESOURCES, "cannot compile a variant of kernel {}: {}",
                   kernel.description().name, reply.log);

  auto variant = loadVariant(*reply.executable, kernel, facts);
  variant->nanosecondsToObtain = static_cast<double>(os::now() - start);
  return variant;
}

std::unique_ptr<Variant> CpuExecutable::findVariant(const CpuKernelCode& kernel,
                                                    const LaunchFacts& facts) const {
  auto request = variantRequest(kernel.description(), facts);
  const auto reply = runtime::findCompiled(request, device_->hardware().target);
  return reply && reply->executable ? loadVariant(*reply->executable, kernel, facts) : nullptr;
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

std::unique_ptr<Variant> CpuExecutable::loadVariant(protocol::ExecutableT& executable,
                                                    const CpuKernelCode& kernel,
                                                    const LaunchFacts& facts) const {
  const std::string& name = kernel.description().name;
  const auto found = std::ranges::find_if(executable.kernels,
                                          [&](const auto& made) { return made->name == name; });
  runtime::require(found != executable.kernels.end(), CL_OUT_OF_RESOURCES,
                   "the variant of kernel {} lacks that kernel", name);

  auto variant = std::make_unique<Variant>(Variant{facts, std::move(*found), load(executable)});
  variant->entryPoint = entryPointOf(*variant->description, *variant->code);
  runtime::log(runtime::format("loaded a variant of kernel {} for {}", name,
                               facts.describe(kernel.description())));
  return variant;
}

protocol::RequestT CpuExecutable::variantRequest(const protocol::KernelT& kernel,
                                                 const LaunchFacts& facts) const {
  protocol::RequestT request;
  request.goal = protocol::Goal::Executable;
  request.options = binary_->options;
  runtime::addInput(request, protocol::InputKind::Ir, binary_->ir);

  request.variant = std::make_unique<protocol::VariantT>();
  protocol::VariantT& variant = *request.variant;
  variant.kernel = kernel.name;
  variant.wide_addressing = facts.needsWideAddressing;
  variant.disjoint_buffers = facts.hasDisjointBuffers;
  variant.variables = description_.variables;
  for (const std::string& symbol : variant.variables) {
    variant.variable_addresses.push_back(reinterpret_cast<std::uintptr_t>(code_->address(symbol)));
  }
  variant.compute_units = device_->computeUnits();
  if (facts.localSize) variant.local_size.assign(facts.localSize->begin(), facts.localSize->end());
  if (const auto& size = facts.globalSize) variant.global_size.assign(size->begin(), size->end());

  for (const std::uint32_t index : facts.fixedArguments) {
    const protocol::ArgumentT& argument = *kernel.arguments[index];
    const auto* value = reinterpret_cast<const std::uint8_t*>(&facts.arguments[argument.offset]);
    auto& fixed = variant.fixed_arguments.emplace_back(new protocol::FixedArgumentT);
    fixed->index = index;
    fixed->value.assign(value, value + argument.size);
  }
  return request;
}

}  // namespace heddle::cpu
