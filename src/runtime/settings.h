// The HEDDLE_* environment variables, read once. docs/settings.md describes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/limits.h"
#include "protocol/optimizations.h"

namespace heddle::runtime {

enum class Specialization { Off, Background, Eager, Candidate };

inline constexpr unsigned kMaxThreads = 1024;
inline constexpr unsigned kMaxDevices = 64;

// What checked mode lets pass.
struct Tolerance {
  bool uninitialized = false;
  bool missingFences = false;
  bool races = false;
};

// Lets tests reach, with small kernels on any machine, what only some launches and machines do.
struct Stress {
  bool large = false;
  bool switching = false;
  bool avx512 = false;
};

struct Settings {
  std::string cpuLevel;  // The text of HEDDLE_CPU, which the CPU device validates.
  std::optional<unsigned> threads;
  unsigned devices = 1;
  bool log = false;
  bool check = false;
  Tolerance tolerance;
  std::string checkFile;
  std::string profileFile;
  bool cache = true;
  std::string cacheDirectory;  // Empty if there is no home for it.
  std::uint64_t cacheSize = std::uint64_t{1} << 30;
  Specialization specialization = Specialization::Background;
  std::chrono::seconds buildTimeLimit = protocol::kMaxBuildTime;
  protocol::OptimizationSet disabled = 0;
  Stress stress;
};

Settings readSettings();

// Prints the line that says why a malformed value is ignored.
void complainOfSetting(std::string_view name, std::string_view text, std::string_view expected);

// Inline, since every launch asks a dozen times.
inline const Settings& settings() {
  // Never destroyed, since exit handlers may still call OpenCL.
  static const Settings& settings = *new Settings(readSettings());
  return settings;
}

inline bool isEnabled(protocol::Optimization optimization) {
  return (settings().disabled & optimization.bit()) == 0;
}

}  // namespace heddle::runtime
