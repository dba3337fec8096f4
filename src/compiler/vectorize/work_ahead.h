// Brings vectors to the arithmetic in the loops of a work-item that runs alone.
#pragma once

#include "compiler/lowering/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// Has each loop that gains by it compute what it can foresee (see foresight.h) for a batch of steps
// at once, with a step in each lane. What is left of the steps fetches the results and runs in
// order, so sums keep their bits. Returns whether there was such a loop.
unsigned workAhead(const WorkItem& item, const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
