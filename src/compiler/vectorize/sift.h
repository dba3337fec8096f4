// Brings vectors to the searches and filters of a work-item that runs alone.
#pragma once

#include "compiler/lowering/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// Has loops with idle steps (see idle_steps.h) test a batch of steps at once, and jump over the
// idle ones. That spares a branch that no processor can predict. The other steps run as written and
// in their order, so sums keep their bits. Returns whether there was such a loop.
unsigned siftLoops(const WorkItem& item, const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
