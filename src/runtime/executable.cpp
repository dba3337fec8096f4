#include "runtime/executable.h"

#include <cxxabi.h>

#include <algorithm>
#include <memory>

#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::runtime {

bool isWellFormed(const protocol::KernelT& kernel) {
  const auto fits = [&](const auto& argument) {
    const bool hasItsSize =
        argument->kind == protocol::ArgumentKind::Value || argument->size == sizeof(std::uint64_t);
    return hasItsSize && std::uint64_t{argument->offset} + argument->size <= kernel.arguments_size;
  };
  const auto isWithinArgument = [&](const auto& fixable) {
    return fixable->argument < kernel.arguments.size() &&
           std::uint64_t{fixable->offset} + fixable->size <=
               kernel.arguments[fixable->argument]->size;
  };
  const std::vector<std::uint32_t>& required = kernel.required_group_size;
  return kernel.lanes > 0 && kernel.sub_group_size > 0 &&
         (required.empty() || (required.size() == 3 && std::ranges::min(required) > 0)) &&
         std::ranges::all_of(kernel.arguments, fits) &&
         std::ranges::all_of(kernel.fixable, isWithinArgument);
}

std::string readableName(const std::string& kernel) {
  if (!kernel.starts_with("_Z")) return kernel;
  // SYCL names a kernel as it would the type's `typeid`, whose prefix says nothing to a user.
  const char* mangled = kernel.c_str() + (kernel.starts_with("_ZTS") ? 4 : 0);
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : kernel;
}

void KernelCode::noteFired(protocol::OptimizationSet optimizations) {
  if (!settings().log) return;
  const protocol::OptimizationSet fresh = optimizations & ~fired_.fetch_or(optimizations);
  if (fresh != 0)
    log(format("kernel {} runs with {}", description().name, protocol::namesOf(fresh)));
}

bool KernelCode::fires(protocol::Optimization optimization) {
  if (!isEnabled(optimization)) return false;
  noteFired(optimization.bit());
  return true;
}

}  // namespace heddle::runtime
