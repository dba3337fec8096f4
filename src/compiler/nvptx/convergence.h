// The lanes of a warp need not meet again after a branch, and after a loop with an atomic or
// with several exits they do not. Sub-group functions count on them being together.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

class Optimizer;

// Has all lanes wait for each other before a sub-group function that all must call. This must run
// before the built-ins are linked.
void convergeAtUniformFunctions(llvm::Module& program);

// Has the lanes that take the same way to a ballot or a shuffle wait for each other. They do so as
// late as possible, since one may hold a lock for which another spins.
//
//   retry(); shuffle();   ->   lanes = activemask(); retry(); sync(lanes); shuffle();
void reconvergeAtCrossLaneOperations(llvm::Function& entry, Optimizer& optimizer);

}  // namespace heddle::compiler
