// vectorized-search: brings vectors to the searches and filters of a work-item that runs alone. A
// loop with idle steps (see idle_steps.h) tests a batch of steps at once, and jumps over the idle
// ones. That spares a branch that no processor can predict. The other steps run as written and in
// their order, so sums keep their bits.
//
// A test may run for steps that the loop never takes. So it must be free of traps and effects,
// loses its promises not to wrap, and has its answer frozen. It may read only what no step writes
// (canReadAhead), and only as far as the loop is sure to go or within the page of a step that is.
#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// Returns the number of such loops.
unsigned vectorizeSearches(const WorkItem& item, const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
