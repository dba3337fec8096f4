// if-conversion: under masks both sides of a branch run anyway, unless a test finds that no lane
// takes one. For a few instructions that test costs more than it saves, and the data makes it hard
// to predict.
//
// A side may then run for work-items that did not take it, so it must hold only arithmetic that
// cannot trap and touches no memory. If that gives poison, the select discards it.
#pragma once

namespace heddle::compiler {

class ControlFlow;
class ShapeAnalysis;

// Turns branches on data into selects, where their sides are short and have no effects. Returns
// how many. Any outdates `flow` and `shapes`.
unsigned ifConvertShortBranches(const ControlFlow& flow, const ShapeAnalysis& shapes);

}  // namespace heddle::compiler
