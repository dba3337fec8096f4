// Phrases of real kernels that random statements would hardly ever spell, and that optimizations
// look for. Each draws its types, sizes and details at random, and may land in any block.
#pragma once

namespace heddle::differential {

class Site;

// Work-items that share memory. All but the first two need barriers.
void addHistogram(Site& site);
void addTickets(Site& site);
void addWorkQueue(Site& site);
void addReadThenOverwrite(Site& site);
void addTinyLocalArrays(Site& site);
void addTiles(Site& site);
void addRelay(Site& site);
void addRounds(Site& site);

// Loops over memory.
void addWalk(Site& site);
void addSkippingWalk(Site& site);
void addRowSum(Site& site);
void addSearch(Site& site);
void addFilter(Site& site);
void addSparseRows(Site& site);
void addColumnProduct(Site& site);

// Ways to address memory.
void addHashedIndex(Site& site);
void addTableLookup(Site& site);
void addGuardedGather(Site& site);
void addTransposition(Site& site);
void addRecords(Site& site);
void addStencil(Site& site);
void addStoredPointer(Site& site);
void addHalves(Site& site);
void addImages(Site& site);

// Arithmetic.
void addHashRounds(Site& site);
void addWideArithmetic(Site& site);
void addShortBranch(Site& site);
void addVolatile(Site& site);
void addUnspecifiedValue(Site& site);
void addMath(Site& site);

}  // namespace heddle::differential
