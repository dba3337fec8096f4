#pragma once

#include <string>
#include <vector>

namespace heddle::test {

struct Outcome {
  int status;  // The exit code, or 128 plus the signal.
  std::string output;
  std::string errors;
};

// Runs a program to its end. `settings` are NAME=VALUE strings that override the environment.
Outcome runProgram(const std::vector<std::string>& command, const std::string& input = "",
                   const std::vector<std::string>& settings = {});

}  // namespace heddle::test
