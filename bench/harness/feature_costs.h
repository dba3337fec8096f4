// What a packet through a pipe and a launch from the device cost.
#pragma once

#include "harness/fixed_costs.h"

namespace heddle::bench {

// A driver that lacks a feature has no value in its rows.
std::vector<FixedCost> measureFeatureCosts(const std::vector<Driver>& drivers, int rounds);

}  // namespace heddle::bench
