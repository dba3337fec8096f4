// Tries OpenCL drivers in a process of their own, which they may crash or hang.
#pragma once

#include <string>
#include <vector>

namespace heddle::cli {

struct Trial {
  // What went wrong, in plain words. It is empty if a kernel gave the right result on every device.
  std::string problem;
  // Each entry is a name and a version. The lists end where the trial failed.
  std::vector<std::string> platforms;
  std::vector<std::string> devices;
  // What Heddle says when it is asked for a GPU and has none.
  std::string whyNoGpu;
};

enum class Host { C, Cxx };

// Loads the libraries in this order, into a process like that of a C or a C++ program.
Trial tryDrivers(const std::vector<std::string>& libraries, Host host);

}  // namespace heddle::cli
