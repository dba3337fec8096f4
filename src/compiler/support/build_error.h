#pragma once

#include <stdexcept>

namespace heddle::compiler {

// An error for which the program is at fault, not Heddle. The build fails with this text in its
// log. LLVM is built without exceptions, so never throw from code that it calls.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace heddle::compiler
