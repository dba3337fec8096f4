#pragma once

#include "scope.h"

namespace heddle::differential {

// All but the first have uniform groups and no offset.
enum class Grid {
  Any,
  Row,          // One dimension, and groups of several vectors.
  SmallGroups,  // One dimension, and groups that may fit in a vector.
  Plane,        // Two dimensions, with several groups along each.
  Alone,        // Too few work-items to fill a vector.
};

Launch chooseLaunch(Random& random, Grid grid, const std::set<Feature>& features);

}  // namespace heddle::differential
