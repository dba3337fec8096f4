#pragma once

#include <stdexcept>

namespace heddle::compiler {

// An error for which the program is at fault, not Heddle. The build fails with this text in its
// log. LLVM is built without exceptions, so never throw from code that it calls.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// These two have a status of their own in the reply. The first is for SPIR-V, SPIR or stored IR
// that is malformed.
class InvalidInput : public BuildError {
 public:
  using BuildError::BuildError;
};

class InvalidOptions : public BuildError {
 public:
  using BuildError::BuildError;
};

}  // namespace heddle::compiler
