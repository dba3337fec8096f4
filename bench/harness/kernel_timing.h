// Checks and times one benchmark on every driver.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/driver_process.h"
#include "harness/workload.h"

namespace heddle::bench {

struct Schedule {
  Effort effort = Effort::Full;
  double warmUpSeconds = 0.3;
  int rounds = 7;
  double roundSeconds = 0.05;
};

struct KernelResult {
  std::string name;
  double flops;
  double bytes;
  // Of a plain loop in the same rounds, if the kernel counts its bytes.
  double plainBytesPerSecond = 0;
  // For each driver; none if it failed or gave a wrong result. The reason goes to stderr.
  std::vector<std::optional<double>> seconds;
};

KernelResult timeKernel(const Benchmark& benchmark, const std::vector<Driver>& drivers,
                        const Schedule& schedule);

// The first two are in a process with an empty cache, and the others in one that follows it.
inline constexpr std::array kStages{"first launch", "second launch", "second process", "hot"};

struct StagesResult {
  std::string name;
  // For each stage, as in KernelResult.
  std::array<std::vector<std::optional<double>>, kStages.size()> seconds;
};

StagesResult timeStages(const Benchmark& benchmark, const std::vector<Driver>& drivers,
                        const Schedule& schedule);

}  // namespace heddle::bench
