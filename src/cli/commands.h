// The subcommands of `heddle`. Each returns the exit status, or throws BadInput.
#pragma once

#include <stdexcept>
#include <string>

namespace heddle::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kBadInput = 2;

class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `arguments` ends with a null. Returns only if the program cannot be started.
int run(char** arguments);

// Each is patterns with commas between.
struct Suppressions {
  std::string kernels;
  std::string files;
};

// These return the program's exit status. `check` also fails if a kernel made a fault.
int check(char** arguments, const Suppressions& suppressions);
int profile(char** arguments, const std::string& timelinePath, bool explains);

int doctor(bool asJson);

struct BuildFlags {
  std::string file;
  std::string options;
  std::string emit = "binary";
  std::string output;
  bool asJson = false;
  bool explains = false;
};

int build(const BuildFlags& flags);

int cache(bool clears, bool asJson);

}  // namespace heddle::cli
