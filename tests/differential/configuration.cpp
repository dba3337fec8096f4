#include "configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "focus.h"
#include "protocol/optimizations.h"
#include "random.h"
#include "support/instruction_sets.h"

namespace heddle::differential {
namespace {

// Mostly the favourite, if that is among the choices.
std::string choose(Random& random, std::span<const std::string> choices,
                   std::string_view favourite) {
  const std::string any = random.among(choices);
  const bool favours = random.percent(90) && std::ranges::count(choices, favourite) != 0;
  return favours ? std::string(favourite) : any;
}

std::string chooseStress(Random& random, const Focus& focus) {
  std::vector<std::string_view> names;
  if (random.percent(20) || focus.isLarge) names.emplace_back("large");
  // A lone group would run only the general code.
  if (random.percent(20) && focus.grid != Grid::Alone) names.emplace_back("switching");
  return fmt::to_string(fmt::join(names, ","));
}

std::string chooseDisabled(Random& random) {
  if (random.percent(15)) return "all";

  const int share = random.among({5, 20, 50});
  std::vector<std::string_view> names;
  for (const std::string_view name : protocol::kOptimizations) {
    if (random.percent(share)) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace

void Configuration::putInEnvironment() const {
  // The driver can plan for AVX-512 and emit that for a lesser processor.
  std::string allStress = stress;
  if (cpu == "avx512" && !test::hasInstructionSet(cpu)) {
    allStress += stress.empty() ? "widest" : ",widest";
  }

  setenv("HEDDLE_CPU", cpu.c_str(), 1);
  setenv("HEDDLE_SPECIALIZE", specialize.c_str(), 1);
  setenv("HEDDLE_STRESS", allStress.c_str(), 1);
  setenv("HEDDLE_DISABLE", disable.c_str(), 1);
  setenv("HEDDLE_THREADS", std::to_string(threads).c_str(), 1);
  setenv("HEDDLE_CACHE", "0", 1);
  setenv("HEDDLE_LOG", "1", 1);
}

Configuration chooseConfiguration(std::uint64_t seed, std::span<const std::string> cpus,
                                  std::span<const std::string> specializations) {
  // Other numbers than those that made the kernel.
  Random random(~seed);
  const Focus* focus = focusOf(seed);
  const Focus favourites = focus ? *focus : Focus{};

  return {.cpu = choose(random, cpus, favourites.cpu),
          .specialize = choose(random, specializations, favourites.specialize),
          .stress = chooseStress(random, favourites),
          .disable = random.percent(focus ? 5 : 20) ? chooseDisabled(random) : "",
          .threads = random.among({1, 2, 2, 3}),
          .launches = random.percent(30) ? 6 : 1};
}

}  // namespace heddle::differential
