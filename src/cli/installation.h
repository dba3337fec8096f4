// The rest of Heddle, found relative to this program.
#pragma once

#include <filesystem>

namespace heddle::cli {

inline std::filesystem::path installationRoot() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

inline std::filesystem::path libraryPath() {
  return installationRoot() / "lib/libheddle.so";
}

inline std::filesystem::path compilerPath() {
  return installationRoot() / "lib/heddle/heddle-compiler";
}

// Makes Heddle the only driver of this process and its children. Call it before the first OpenCL
// call.
void selectHeddle();

}  // namespace heddle::cli
