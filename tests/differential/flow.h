// A tree's control flow as a list of steps and jumps, so that a work-item's position is a number.
#pragma once

#include "reference.h"

namespace heddle::differential {

struct Step {
  enum class Kind {
    Execute,  // A statement that holds no other.
    Jump,
    JumpIf,  // The statement's first operand.
    JumpUnless,
    JumpIfCase,  // That operand is `number`.
    EnterLoop,   // Of loop `number`.
    RepeatLoop,
    Stop,
  };

  Kind kind;
  const Statement* statement;
  int target = 0;
  int number = 0;
  // The numbers of the loops that it is in, outermost first.
  std::vector<int> loops;
};

struct Flow {
  // Throws a Fault for a jump that has no target.
  explicit Flow(const Block& body);

  std::vector<Step> steps;
  std::vector<const Statement*> loops;
};

}  // namespace heddle::differential
