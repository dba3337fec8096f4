#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "support/instruction_sets.h"
#include "support/opencl.h"
#include "support/process.h"

namespace heddle::test {

#ifdef IS_SANITIZED
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

inline const Range kSingleItem{.global = {1}, .local = {1}};

// Runs the current test again in a process of its own, with those NAME=VALUE settings and with
// HEDDLE_LOG on. True in the first process, which is then done: `if (ranAlone()) return;`
bool ranAlone(std::vector<std::string> settings = {});

// For a test that runs alone: what the driver has logged.
std::string logSoFar();
int countOf(const std::string& text, const std::string& part);

// The code that a clCreate* function gives, or that a function of the test support throws.
template <typename Function, typename... Arguments>
cl_int codeOfCreate(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  if (const auto handle = function(arguments..., &code)) release(handle);
  return code;
}

template <typename Action>
cl_int codeOf(Action action) {
  try {
    action();
    return CL_SUCCESS;
  } catch (const Error& error) {
    return error.code();
  }
}

template <typename Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform(), name));
}

Owned<cl_command_queue> makeQueue(cl_command_queue_properties properties = 0);
Owned<cl_event> marker(cl_command_queue queue, const std::vector<cl_event>& waitList = {});
cl_int statusOf(cl_event event);
cl_int waitFor(cl_event event);

// Kernel `k` sets element i of its buffer to i * factor + 1.
std::string affineSource(int factor);
std::vector<int> affineValues(int factor, std::size_t count = 64);
std::vector<int> runAffine(const Program& program, std::size_t count = 64);
bool affineWorks(int factor, std::size_t count = 64);

std::vector<int> iota(std::size_t count);

// Removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, const std::string& content);
std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder);

}  // namespace heddle::test
