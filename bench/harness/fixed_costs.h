// What a driver costs apart from its kernels: starting, building, launching, memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/driver_process.h"

namespace heddle::bench {

struct FixedCost {
  std::string name;
  std::string unit;
  // For each driver; none if it failed or has no such cost.
  std::vector<std::optional<double>> values;
};

// Call this before the process grows: children start with their parent's memory.
std::vector<FixedCost> measureFixedCosts(const std::vector<Driver>& drivers, int rounds);

// What a fresh process of this program runs for measureFixedCosts. Prints its measurements.
void probeStartUp();

}  // namespace heddle::bench
