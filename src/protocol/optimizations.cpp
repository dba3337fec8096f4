#include "protocol/optimizations.h"

#include <ranges>

namespace heddle::protocol {

std::optional<OptimizationSet> parseOptimizations(std::string_view text) {
  if (text == "all") return (OptimizationSet{1} << kOptimizations.size()) - 1;

  OptimizationSet optimizations = 0;
  for (const auto word : std::views::split(text, ',')) {
    const auto* row = std::ranges::find(kOptimizations, std::string_view(word.begin(), word.end()));
    if (row == kOptimizations.end()) return std::nullopt;
    optimizations |= OptimizationSet{1} << (row - kOptimizations.begin());
  }
  return optimizations;
}

std::string namesOf(OptimizationSet optimizations) {
  std::string names;
  for (std::size_t index = 0; index < kOptimizations.size(); ++index) {
    if ((optimizations >> index & 1) == 0) continue;
    if (!names.empty()) names += ',';
    names += kOptimizations[index];
  }
  return names;
}

}  // namespace heddle::protocol
