// The HEDDLE_* environment variables, read once. docs/settings.md describes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/limits.h"
#include "protocol/optimizations.h"

namespace heddle::runtime {

enum class Specialization { Off, Background, Eager, Candidate };

inline constexpr unsigned kMaxThreads = 1024;
inline constexpr unsigned kMaxDevices = 64;

// The kinds of fault that checked mode does not report.
struct Tolerance {
  bool uninitialized = false;
  bool missingFences = false;
  bool races = false;
  bool calls = false;
};

// These let tests reach, with small kernels on any machine, code that otherwise only some launches
// and machines use.
struct Stress {
  bool large = false;
  bool switching = false;
  bool widest = false;
};

struct Settings {
  std::string cpuLevel;  // The text of HEDDLE_CPU, which the CPU device validates.
  std::optional<unsigned> threads;
  unsigned devices = 1;
  bool usesGpus = true;
  bool asGpu = false;
  std::optional<std::uint64_t> gpuMemorySize;
  bool log = false;
  bool check = false;
  Tolerance tolerance;
  // Patterns, as the shell has them.
  std::vector<std::string> suppressedKernels;
  std::vector<std::string> suppressedFiles;
  std::string checkFile;
  std::string profileFile;
  bool explains = false;
  bool cache = true;
  // It is empty if the environment names no folder for it.
  std::string cacheDirectory;
  std::uint64_t cacheSize = std::uint64_t{1} << 30;
  Specialization specialization = Specialization::Background;
  std::chrono::seconds buildTimeLimit = protocol::kMaxBuildTime;
  protocol::OptimizationSet disabled = 0;
  Stress stress;
};

Settings readSettings();

// Prints the line that says why a malformed value is ignored.
void complainOfSetting(std::string_view name, std::string_view text, std::string_view expected);

// This is inline, since every launch calls it a dozen times.
inline const Settings& settings() {
  // Never destroyed, since exit handlers may still call OpenCL.
  static const Settings& settings = *new Settings(readSettings());
  return settings;
}

inline bool isEnabled(protocol::Optimization optimization) {
  return (settings().disabled & optimization.bit()) == 0;
}

}  // namespace heddle::runtime
