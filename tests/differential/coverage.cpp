#include "coverage.h"

#include <fmt/format.h>

#include <sstream>

#include "protocol/optimizations.h"

namespace heddle::differential {

Names firedInLog(const std::string& log) {
  constexpr std::string_view kPrefix = "heddle: kernel generated runs with ";
  Names names;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kPrefix)) continue;
    std::istringstream list(line.substr(kPrefix.size()));
    for (std::string name; std::getline(list, name, ',');) {
      names.insert(name);
    }
  }
  return names;
}

void Coverage::addKernel(const Names& fired) {
  for (const std::string& name : fired) {
    ++counts_[name];
  }
}

int Coverage::countOf(std::string_view name) const {
  const auto found = counts_.find(name);
  return found == counts_.end() ? 0 : found->second;
}

void Coverage::print() const {
  fmt::print("Kernels in which each optimization fired:\n");
  for (const std::string_view name : protocol::kOptimizations) {
    fmt::print("{:7} {}\n", countOf(name), name);
  }
}

bool Coverage::require(int least) const {
  bool suffices = true;
  for (const std::string_view name : protocol::kOptimizations) {
    if (countOf(name) >= least) continue;
    fmt::print("FAILED: {} fired in {} kernels, and must in {}\n", name, countOf(name), least);
    suffices = false;
  }
  return suffices;
}

}  // namespace heddle::differential
