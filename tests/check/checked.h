// Runs kernels in checked mode, and catches what the driver prints.
#pragma once

#include <gmock/gmock.h>

#include "support/opencl.h"

namespace heddle::test {

struct Verdict {
  bool failed = false;
  std::string report;
};

Verdict runChecked(const Kernel& kernel, const Range& range);

// Runs `body` as one group of 64 work-items, after `helpers`. The kernel has:
//   out      64 ints, all 1       part     a sub-buffer of 32 ints, with more on both sides
//   in       64 ints, read-only   table    8 ints of constant memory
//   scratch  64 local ints        zero, i  0, and the local id
// The line number of the body's first line is 1.
Verdict runBody(const std::string& name, const std::string& body, const std::string& helpers = "");

}  // namespace heddle::test
