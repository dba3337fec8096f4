// Some statements are printed as functions, which changes nothing of what they mean.
#pragma once

#include <optional>

#include "program.h"
#include "random.h"

namespace heddle::differential {

// Marks some of the statements, in some programs.
void chooseFunctions(Program& program, Random& random);

// What such a function is passed, by their numbers.
struct Interface {
  std::vector<int> memories;
  std::vector<int> variables;
  // Those of the variables that it may change.
  std::vector<int> results;
};

// Nothing unless `statement` is marked and can stand in a function of its own.
std::optional<Interface> interfaceOf(const Program& program, const Statement& statement);

}  // namespace heddle::differential
