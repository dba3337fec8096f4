#include "devices/cpu/variant.h"

#include <algorithm>
#include <cstring>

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

bool LaunchFacts::areWorthCompiling() const {
  return hasDisjointBuffers || localSize || globalSize || !fixedArguments.empty();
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

}  // namespace heddle::cpu
