// Errors that carry an OpenCL code and a reason, and the log that HEDDLE_LOG turns on.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/opencl.h"

namespace heddle::runtime {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

// A kernel's own fault, such as one that checked mode finds. It fails the kernel's event, but not
// the commands that follow in the queue.
class KernelFault : public Error {
  using Error::Error;
};

// The exception that is being handled, in OpenCL's terms. `reason` is valid for as long as the
// exception lives.
struct Failure {
  cl_int code;
  const char* reason;
  bool isKernelFault = false;
};
Failure currentFailure() noexcept;

std::string formatPacked(fmt::string_view pattern, fmt::format_args values);

// An object, since a call of a function with this name would find std::format too.
inline constexpr auto format = []<typename... Values>(fmt::format_string<const Values&...> pattern,
                                                      const Values&... values) {
  return formatPacked(pattern, fmt::make_format_args(values...));
};

[[noreturn]] void failPacked(cl_int code, fmt::string_view reason, fmt::format_args values);

template <typename... Values>
[[noreturn]] void fail(cl_int code, fmt::format_string<const Values&...> reason,
                       const Values&... values) {
  failPacked(code, reason, fmt::make_format_args(values...));
}

template <typename... Values>
void require(bool condition, cl_int code, fmt::format_string<const Values&...> reason,
             const Values&... values) {
  if (!condition) [[unlikely]] {
    failPacked(code, reason, fmt::make_format_args(values...));
  }
}

// Prints one line on stderr, whatever HEDDLE_LOG says.
void printLine(std::string_view text) noexcept;

// Prints one line on stderr if HEDDLE_LOG is set.
void log(std::string_view text) noexcept;

}  // namespace heddle::runtime
