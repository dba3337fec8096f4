#include "runtime/launch_facts.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

std::size_t offsetInBlock(const protocol::KernelT& kernel, const protocol::FixableT& fixable) {
  return kernel.arguments[fixable.argument]->offset + fixable.offset;
}

}  // namespace

void LaunchFacts::assignFrom(const KernelLaunch& launch) {
  needsWideAddressing = launch.needsWideAddressing();
  hasDisjointBuffers = launch.hasDisjointBuffers();
  localSize = launch.uniformLocalSize();
  globalSize = launch.globalSizeFromOrigin();
  arguments.assign(launch.arguments().begin(), launch.arguments().end());

  const protocol::KernelT& kernel = launch.code().description();
  fixedArguments.clear();
  for (const auto& fixable : kernel.fixable) {
    fixedArguments.push_back(fixedArguments.size());
    std::ranges::copy(launch.valueOf(*fixable), &arguments[offsetInBlock(kernel, *fixable)]);
  }
}

protocol::VariantT LaunchFacts::toMessage(const protocol::KernelT& kernel) const {
  protocol::VariantT message;
  message.kernel = kernel.name;
  message.wide_addressing = needsWideAddressing;
  message.disjoint_buffers = hasDisjointBuffers;
  if (localSize) message.local_size.assign(localSize->begin(), localSize->end());
  if (globalSize) message.global_size.assign(globalSize->begin(), globalSize->end());

  for (const std::uint32_t index : fixedArguments) {
    const protocol::FixableT& fixable = *kernel.fixable[index];
    const auto* value =
        reinterpret_cast<const std::uint8_t*>(&arguments[offsetInBlock(kernel, fixable)]);
    auto& fixed =
        message.fixed_arguments.emplace_back(std::make_unique<protocol::FixedArgumentT>());
    fixed->index = fixable.argument;
    fixed->offset = fixable.offset;
    fixed->value.assign(value, value + fixable.size);
  }
  return message;
}

LaunchFacts LaunchFacts::fromMessage(const protocol::VariantT& message,
                                     const protocol::KernelT& kernel) {
  const auto sizeOf = [](const auto& sizes) -> std::optional<Size3> {
    if (sizes.empty()) return std::nullopt;
    return Size3{sizes.at(0), sizes.at(1), sizes.at(2)};
  };
  LaunchFacts facts{.needsWideAddressing = message.wide_addressing,
                    .hasDisjointBuffers = message.disjoint_buffers,
                    .localSize = sizeOf(message.local_size),
                    .globalSize = sizeOf(message.global_size),
                    .arguments = std::vector<std::byte>(kernel.arguments_size)};

  for (const auto& fixed : message.fixed_arguments) {
    const auto found = std::ranges::find_if(kernel.fixable, [&](const auto& fixable) {
      return fixable->argument == fixed->index && fixable->offset == fixed->offset &&
             fixable->size == fixed->value.size();
    });
    if (found == kernel.fixable.end()) continue;
    facts.fixedArguments.push_back(found - kernel.fixable.begin());
    std::memcpy(&facts.arguments[offsetInBlock(kernel, **found)], fixed->value.data(),
                fixed->value.size());
  }
  return facts;
}

bool LaunchFacts::holdFor(const KernelLaunch& launch) const {
  const auto isSame = [&](std::uint32_t index) { return hasSameArgument(index, launch); };
  return needsWideAddressing == launch.needsWideAddressing() &&
         (!localSize || localSize == launch.uniformLocalSize()) &&
         (!globalSize || globalSize == launch.globalSizeFromOrigin()) &&
         std::ranges::all_of(fixedArguments, isSame) &&
         (!hasDisjointBuffers || launch.hasDisjointBuffers());
}

bool LaunchFacts::hasSameArgument(std::uint32_t index, const KernelLaunch& launch) const {
  const protocol::KernelT& kernel = launch.code().description();
  const protocol::FixableT& fixable = *kernel.fixable[index];
  return std::memcmp(&arguments[offsetInBlock(kernel, fixable)], launch.valueOf(fixable).data(),
                     fixable.size) == 0;
}

std::size_t LaunchFacts::count() const {
  return fixedArguments.size() +
         std::ranges::count(
             std::array{hasDisjointBuffers, localSize.has_value(), globalSize.has_value()}, true);
}

std::size_t LaunchFacts::countOf(const KernelLaunch& launch) {
  const LaunchFacts others{.hasDisjointBuffers = launch.hasDisjointBuffers(),
                           .localSize = launch.uniformLocalSize(),
                           .globalSize = launch.globalSizeFromOrigin()};
  return others.count() + launch.code().description().fixable.size();
}

std::string LaunchFacts::describe(const protocol::KernelT& kernel) const {
  std::string text = needsWideAddressing ? "wide addressing" : "narrow addressing";
  if (hasDisjointBuffers) text += ", disjoint buffers";
  if (localSize) text += ", local size " + toText(*localSize);
  if (globalSize) text += ", global size " + toText(*globalSize);
  for (const std::uint32_t index : fixedArguments) {
    const protocol::FixableT& fixable = *kernel.fixable[index];
    const protocol::ArgumentT& argument = *kernel.arguments[fixable.argument];
    text += ", fixed " + argument.name;
    if (fixable.size != argument.size) text += format("+{}", fixable.offset);
  }
  return text;
}

}  // namespace heddle::runtime
