// The settings under which a kernel runs.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace heddle::differential {

struct Configuration {
  // The values of HEDDLE_CPU, HEDDLE_SPECIALIZE, and so on.
  std::string cpu;
  std::string specialize;
  std::string stress;
  std::string disable;
  int threads = 1;
  // If this is not empty, the kernel goes through SPIR-V. See bench/harness/spirv_producer.h.
  std::string spirvCommand;
  bool onGpu = false;

  // What the driver learns from one launch changes how it runs the next.
  int launches = 1;

  // For a process that has not yet called OpenCL.
  void putInEnvironment() const;
};

// It depends on the arguments alone, and only its first two fields on more than the seed.
Configuration chooseConfiguration(std::uint64_t seed, std::span<const std::string> cpus,
                                  std::span<const std::string> specializations);

}  // namespace heddle::differential
