// Vectorizes the loops of a work-item that runs alone, even though their iterations depend on each
// other. The part of a loop's body that no earlier iteration affects runs ahead as vector code, for
// a batch of iterations at once. The rest runs in order on its results, so sums keep their bits.
// This is loop distribution with scalar expansion (Allen and Kennedy, "Automatic Translation of
// FORTRAN Programs to Vector Form", TOPLAS 1987), after strip mining.
//
// partition.h holds the one test of what may run ahead. The two functions here differ in what the
// ordered loop does with the results. Each returns the number of loops that it rewrote. The gain
// depends on the data, so the autotuner compares the code with and without them.
#pragma once

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

class Optimizer;
class Target;

// loop-distribution: the results are values, which wait in buffers.
//
//   for (j...) sum += exp(x[j]);   ->   for (32 at a time) {
//                                         t = exp(x[j..j+32]);
//                                         for (k...) sum += t[k];
//                                       }
//
// The loop must leave only at its latch, with a trip count that is known on entry. Then all that
// runs ahead would have run anyway, under the same conditions. It loses where that part is cheap.
unsigned distributeLoops(const WorkItem& item, const Target& target, Optimizer& optimizer);

// vectorized-search: the result says which iterations do more than test, as in a search or under a
// cutoff, and the loop jumps over the others. That spares a branch that no processor can predict.
//
//   for (j...)                ->   for (32 at a time) {
//     if (d[j] < cut) f(j);          bits = d[j..j+32] < cut;
//                                    for (each k in bits) f(j + k);
//                                  }
//
// The test is speculative: it may run for iterations that the loop never takes. So it loses its
// promises not to wrap, has its answer frozen, and reads only as far as the loop is sure to go, or
// within the page of an iteration that is. It loses where few iterations can be skipped.
unsigned vectorizeSearches(const WorkItem& item, const Target& target, Optimizer& optimizer);

}  // namespace heddle::compiler
