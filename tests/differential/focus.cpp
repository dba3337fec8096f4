#include "focus.h"

#include "idioms.h"

namespace heddle::differential {
namespace {

constexpr Focus kFocuses[] = {
    {.addIdiom = addHistogram, .grid = Grid::Row, .specialize = "eager"},
    {.addIdiom = addTickets, .grid = Grid::Row, .needsBarriers = true},
    {.addIdiom = addTickets},
    {.addIdiom = addWorkQueue, .needsBarriers = true},
    {.addIdiom = addReadThenOverwrite, .grid = Grid::Row, .needsBarriers = true},
    {.addIdiom = addTinyLocalArrays, .grid = Grid::Row, .needsBarriers = true, .cpu = "avx2"},
    {.addIdiom = addTiles, .grid = Grid::Row, .needsBarriers = true, .specialize = "eager"},
    {.addIdiom = addTiles,
     .grid = Grid::Plane,
     .needsBarriers = true,
     .specialize = "eager",
     .isLarge = true},
    {.addIdiom = addRounds, .grid = Grid::Row, .needsBarriers = true},
    {.addIdiom = addRelay, .grid = Grid::Row, .needsBarriers = true},
    {.addIdiom = addRelay, .grid = Grid::SmallGroups, .needsBarriers = true, .specialize = "eager"},

    {.addIdiom = addWalk, .grid = Grid::Row, .specialize = "eager"},
    {.addIdiom = addWalk, .grid = Grid::Plane, .specialize = "eager"},
    {.addIdiom = addSkippingWalk, .grid = Grid::Row, .specialize = "eager"},
    {.addIdiom = addRowSum, .grid = Grid::Row},
    {.addIdiom = addRowSum, .grid = Grid::Alone, .specialize = "eager"},
    {.addIdiom = addSearch, .grid = Grid::Alone, .specialize = "eager"},
    {.addIdiom = addFilter, .grid = Grid::Alone, .specialize = "eager"},
    {.addIdiom = addSparseRows, .grid = Grid::Alone, .specialize = "eager"},
    {.addIdiom = addColumnProduct, .grid = Grid::Plane, .specialize = "eager"},

    {.addIdiom = addHashedIndex, .grid = Grid::Row, .specialize = "0"},
    {.addIdiom = addTableLookup, .grid = Grid::Row, .cpu = "avx2"},
    {.addIdiom = addGuardedGather, .grid = Grid::Row, .specialize = "0", .cpu = "avx2"},
    {.addIdiom = addTransposition, .grid = Grid::Plane, .specialize = "eager"},
    {.addIdiom = addTransposition, .grid = Grid::Plane, .specialize = "eager", .cpu = "avx2"},
    {.addIdiom = addRecords, .grid = Grid::Row, .specialize = "eager", .isLarge = true},
    {.addIdiom = addStencil, .grid = Grid::Plane},
    {.addIdiom = addStoredPointer},
    {.addIdiom = addHalves},
    {.addIdiom = addImages},

    {.addIdiom = addHashRounds, .grid = Grid::Row, .specialize = "eager", .cpu = "avx512"},
    {.addIdiom = addHashRounds, .grid = Grid::Row, .specialize = "0", .cpu = "avx512"},
    {.addIdiom = addWideArithmetic, .grid = Grid::Row, .specialize = "0"},
    {.addIdiom = addShortBranch, .grid = Grid::Row},
    {.addIdiom = addVolatile},
    {.addIdiom = addUnspecifiedValue, .specialize = "eager"},
    {.addIdiom = addMath, .grid = Grid::Alone, .specialize = "eager", .cpu = "avx2"},
    {.addIdiom = addMath, .grid = Grid::Alone, .specialize = "eager"},
};

}  // namespace

std::span<const Focus> allFocuses() {
  return kFocuses;
}

const Focus* focusOf(std::uint64_t seed) {
  if (seed % 4 == 0) return nullptr;
  return &kFocuses[(seed - seed / 4) % std::size(kFocuses)];
}

}  // namespace heddle::differential
