#pragma once

#include <span>
#include <string>
#include <vector>

namespace heddle::compiler {

struct SubprocessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program to its end. It needs no file on disk, and dies with this process.
SubprocessResult runSubprocess(std::vector<std::string> command, std::span<const std::byte> input);

}  // namespace heddle::compiler
