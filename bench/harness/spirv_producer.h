// Sends OpenCL C through another compiler, to test the driver's SPIR-V. The differential tester
// uses this too.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

namespace heddle::bench {

// `command` is for the shell. It finds the files in $SOURCE and $SPIRV, and the build options in
// $OPTIONS. Returns nothing if it fails.
inline std::optional<std::vector<char>> produceSpirv(const std::string& command,
                                                     const std::string& source,
                                                     const std::string& options) {
  const std::string stem =
      std::filesystem::temp_directory_path() / ("heddle-" + std::to_string(getpid()));
  std::ofstream(stem + ".cl") << source;
  setenv("SOURCE", (stem + ".cl").c_str(), 1);
  setenv("SPIRV", (stem + ".spv").c_str(), 1);
  setenv("OPTIONS", options.c_str(), 1);

  std::optional<std::vector<char>> module;
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): the user gave this very command.
  if (std::system(command.c_str()) == 0) {
    std::ifstream file(stem + ".spv", std::ios::binary);
    module.emplace(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  std::filesystem::remove(stem + ".cl");
  std::filesystem::remove(stem + ".spv");
  return module;
}

}  // namespace heddle::bench
