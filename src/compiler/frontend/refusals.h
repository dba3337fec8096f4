// Failures that have a status of their own in the reply.
#pragma once

#include "compiler/support/build_error.h"

namespace heddle::compiler {

// The SPIR-V, SPIR or stored IR is malformed.
class InvalidInput : public BuildError {
 public:
  using BuildError::BuildError;
};

class InvalidOptions : public BuildError {
 public:
  using BuildError::BuildError;
};

}  // namespace heddle::compiler
