// The reference: an interpreter that runs one work-item at a time. It also proves that a program is
// valid for its launch and inputs, so that every correct driver must give the same result.
#pragma once

#include "program.h"

namespace heddle::differential {

// Why a program is not valid. It points into the program.
struct Fault {
  enum class Kind {
    Overflow,
    ZeroDivisor,
    OutOfBounds,
    Uninitialized,
    Race,
    Divergence,
    TooSlow,
    Malformed,
  };

  Kind kind;
  const Statement* statement = nullptr;
  const Expression* expression = nullptr;
};

// The final lanes of each global array, by the number of its memory.
using Results = std::vector<std::vector<Lane>>;

// Throws a Fault.
Results runReference(const Program& program);

}  // namespace heddle::differential
