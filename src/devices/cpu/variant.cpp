#include "devices/cpu/variant.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "devices/cpu/tuning.h"

namespace heddle::cpu {

void LaunchFacts::assignFrom(const runtime::KernelLaunch& launch) {
  needsWideAddressing = launch.needsWideAddressing();
  hasDisjointBuffers = launch.hasDisjointBuffers();
  localSize = launch.uniformLocalSize();
  globalSize = launch.globalSizeFromOrigin();
  arguments.assign(launch.arguments().begin(), launch.arguments().end());

  const auto& declared = launch.code().description().arguments;
  fixedArguments.clear();
  for (std::uint32_t index = 0; index < declared.size(); ++index) {
    if (!declared[index]->worth_fixing) continue;
    fixedArguments.push_back(index);
    std::ranges::copy(launch.fixableValue(index), &arguments[declared[index]->offset]);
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
    const protocol::ArgumentT& argument = *kernel.arguments[index];
    const auto* value = reinterpret_cast<const std::uint8_t*>(&arguments[argument.offset]);
    auto& fixed =
        message.fixed_arguments.emplace_back(std::make_unique<protocol::FixedArgumentT>());
    fixed->index = index;
    fixed->value.assign(value, value + argument.size);
  }
  return message;
}

LaunchFacts LaunchFacts::fromMessage(const protocol::VariantT& message,
                                     const protocol::KernelT& kernel) {
  const auto sizeOf = [](const auto& sizes) -> std::optional<runtime::Size3> {
    if (sizes.empty()) return std::nullopt;
    return runtime::Size3{sizes.at(0), sizes.at(1), sizes.at(2)};
  };
  LaunchFacts facts{.needsWideAddressing = message.wide_addressing,
                    .hasDisjointBuffers = message.disjoint_buffers,
                    .localSize = sizeOf(message.local_size),
                    .globalSize = sizeOf(message.global_size),
                    .arguments = std::vector<std::byte>(kernel.arguments_size)};

  for (const auto& fixed : message.fixed_arguments) {
    const protocol::ArgumentT& argument = *kernel.arguments.at(fixed->index);
    facts.fixedArguments.push_back(fixed->index);
    std::memcpy(&facts.arguments[argument.offset], fixed->value.data(),
                std::min<std::size_t>(argument.size, fixed->value.size()));
  }
  return facts;
}

bool LaunchFacts::holdFor(const runtime::KernelLaunch& launch) const {
  const auto isSame = [&](std::uint32_t index) { return hasSameArgument(index, launch); };
  return needsWideAddressing == launch.needsWideAddressing() &&
         (!localSize || localSize == launch.uniformLocalSize()) &&
         (!globalSize || globalSize == launch.globalSizeFromOrigin()) &&
         std::ranges::all_of(fixedArguments, isSame) &&
         (!hasDisjointBuffers || launch.hasDisjointBuffers());
}

bool LaunchFacts::hasSameArgument(std::uint32_t index, const runtime::KernelLaunch& launch) const {
  const protocol::ArgumentT& argument = *launch.code().description().arguments[index];
  return std::memcmp(&arguments[argument.offset], launch.fixableValue(index).data(),
                     argument.size) == 0;
}

std::size_t LaunchFacts::count() const {
  return fixedArguments.size() +
         std::ranges::count(
             std::array{hasDisjointBuffers, localSize.has_value(), globalSize.has_value()}, true);
}

std::size_t LaunchFacts::countOf(const runtime::KernelLaunch& launch) {
  const LaunchFacts others{.hasDisjointBuffers = launch.hasDisjointBuffers(),
                           .localSize = launch.uniformLocalSize(),
                           .globalSize = launch.globalSizeFromOrigin()};
  const auto isFixable = [](const auto& argument) { return argument->worth_fixing; };
  return others.count() + std::ranges::count_if(launch.code().description().arguments, isFixable);
}

std::string LaunchFacts::describe(const protocol::KernelT& kernel) const {
  std::string text = needsWideAddressing ? "wide addressing" : "narrow addressing";
  if (hasDisjointBuffers) text += ", disjoint buffers";
  if (localSize) text += ", local size " + runtime::toText(*localSize);
  if (globalSize) text += ", global size " + runtime::toText(*globalSize);
  for (const std::uint32_t index : fixedArguments) {
    text += ", fixed " + kernel.arguments[index]->name;
  }
  return text;
}

double compileNanoseconds(const protocol::KernelT& kernel) {
  return tuning::kCompileNanoseconds +
         (tuning::kCompileNanosecondsPerInstruction * kernel.code_size);
}

}  // namespace heddle::cpu
