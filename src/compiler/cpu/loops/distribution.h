// loop-distribution: brings vectors to the arithmetic in the loops of a work-item that runs alone.
// The part of a loop's body that no earlier step affects (see foresight.h) runs for a batch of
// steps at once, with a step in each lane. The rest runs in order on its results, so sums keep
// their bits.
//
//   for (j...) sum += exp(x[j]);   ->   for (32 at a time) {
//                                         t = exp(x[j..j+32]);
//                                         for (k...) sum += t[k];
//                                       }
//
// The loop must leave only at its latch, after a number of steps that is known on entry. Then all
// that runs ahead would have run anyway, under the same conditions. It must have no effects, and no
// store in the loop may write what it loads (canReadAhead).
#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// Returns the number of loops that gain by it.
unsigned distributeLoops(const WorkItem& item, const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
