// Some optimizations need one idiom, one kind of launch and one setting at once, which chance would
// seldom bring together. So most seeds have a focus, which they take from a table in turn.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "launches.h"

namespace heddle::differential {

class Site;

struct Focus {
  void (*addIdiom)(Site& site);
  Grid grid = Grid::Any;
  bool needsBarriers = false;

  // The settings that suit it best. Empty where any will do.
  std::string_view specialize;
  std::string_view cpu;
  // Its launch counts as larger than the caches.
  bool isLarge = false;
};

// Each idiom is in at least one, and in two if it often fails to set off its optimization.
std::span<const Focus> allFocuses();

// Null for every fourth seed.
const Focus* focusOf(std::uint64_t seed);

}  // namespace heddle::differential
