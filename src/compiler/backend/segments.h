#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;

// Where a loop reads one segment of an array after another, with their starts from a table, fetches
// ahead once for each. The processor falls behind by itself, since it mispredicts every end.
unsigned prefetchSegments(llvm::Function& function, Optimizer& optimizer);

}  // namespace heddle::compiler
