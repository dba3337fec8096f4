#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class DILocation;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Before the built-in library is linked. Its code then gets the line of its call when it is
// inlined.
void keepLines(llvm::Module& program);

// The file, number and text of a line. `location` may be null.
protocol::PlaceT placeOf(const llvm::DILocation* location);

}  // namespace heddle::compiler
