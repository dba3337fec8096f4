#include "launches.h"

namespace heddle::differential {
namespace {

Launch anyLaunch(Random& random, const std::set<Feature>& features) {
  constexpr std::array<std::uint64_t, 9> kOffsets{
      1, 3, 16, 120, 250, 32760, 65530, (1ULL << 31) - 20, (1ULL << 32) - 9};

  Launch launch{.dimensions = random.among({1, 1, 1, 2, 2, 3})};
  launch.local[0] = launch.dimensions == 1
                        ? random.among({1, 3, 7, 8, 16, 17, 31, 32, 33, 64, 64, 100, 128, 138, 256})
                        : random.among({1, 2, 4, 5, 8, 16, 16, 19, 25, 32, 40});
  for (int dimension = 1; dimension < launch.dimensions; ++dimension) {
    launch.local[dimension] = random.between(1, launch.dimensions == 2 ? 6 : 3);
  }

  const bool ragged = random.percent(25);
  const bool shifted = random.percent(25);
  for (int dimension = 0; dimension < launch.dimensions; ++dimension) {
    const int size = static_cast<int>(launch.local[dimension]);
    const int mostGroups = launch.dimensions == 1 ? 4 : 2;
    launch.global[dimension] = size * random.between(1, mostGroups);
    if (ragged && random.percent(70)) launch.global[dimension] += random.below(size);
    if (shifted && random.percent(70)) launch.offset[dimension] = random.among(kOffsets);
  }

  if (!features.contains(Feature::Groups) && random.percent(40)) {
    launch.driverChoosesGroups = true;
    launch.local = {1, 1, 1};
  }

  const int size = random.among({8, 16, 16, 32});
  const bool rowsSplitEvenly = launch.local[0] % size == 0 && launch.global[0] % size == 0;
  if (features.contains(Feature::Collectives) && (launch.dimensions == 1 || rowsSplitEvenly)) {
    launch.subGroupSize = size;
  }
  return launch;
}

Launch rowOfGroups(std::uint64_t size, std::uint64_t groups) {
  return {.global = {size * groups, 1, 1}, .local = {size, 1, 1}};
}

Launch planeOfGroups(Random& random) {
  const std::uint64_t width = random.among({8, 16, 16});
  const std::uint64_t height = random.among({8, 8, 16});
  return {.dimensions = 2, .global = {2 * width, 32, 1}, .local = {width, height, 1}};
}

}  // namespace

Launch chooseLaunch(Random& random, Grid grid, const std::set<Feature>& features) {
  const int groups = random.between(2, 3);
  switch (grid) {
    case Grid::Row: return rowOfGroups(random.among({64, 64, 96, 128}), groups);
    case Grid::SmallGroups: return rowOfGroups(random.among({8, 16}), groups);
    case Grid::Plane: return planeOfGroups(random);
    case Grid::Alone: return rowOfGroups(1, random.percent(90) ? 1 : 2);
    case Grid::Any: break;
  }
  return anyLaunch(random, features);
}

}  // namespace heddle::differential
