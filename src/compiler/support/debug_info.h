#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class DILocation;
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Marks a function whose variables must stay in memory, where a debugger finds them.
inline constexpr const char* kForDebuggerAttribute = "heddle.for-debugger";

// Whether `function` was built with -g. Line tables alone do not count.
bool isDebuggable(const llvm::Function& function);

// Call this before the built-in library is linked. The library's code then gets the line of its
// call when it is inlined.
void keepLines(llvm::Module& program);

// Returns the file, number and text of a source line. `location` may be null.
protocol::PlaceT placeOf(const llvm::DILocation* location);

}  // namespace heddle::compiler
