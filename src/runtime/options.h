#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/device_description.h"

namespace heddle::runtime {

enum class Step { Build, Compile, Link };

struct Options {
  // Each string is one option, without its quotes: "-DNAME=a b", "-I/some dir".
  std::vector<std::string> forCompiler;
  bool createsLibrary = false;
};

cl_int invalidOptionsCode(Step step);

// Throws `invalidOptionsCode(step)` if an option is invalid.
Options parseOptions(std::string_view text, Step step, const DeviceDescription& device);

}  // namespace heddle::runtime
