// What the object model needs of the code that a device has loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/executable_generated.h"
#include "protocol/optimizations.h"

namespace heddle::runtime {

class KernelLaunch;

// Whether the library can rely on the sizes and offsets in the description.
bool isWellFormed(const protocol::KernelT& kernel);

// The description from which queries are answered. Checked mode must change no answer, or it would
// check another program.
inline const protocol::KernelT& asReported(const protocol::KernelT& kernel) {
  return *(kernel.unchecked ? kernel.unchecked.get() : &kernel);
}

// A kernel's name for people. One from C++ or SYCL is demangled.
std::string readableName(const std::string& kernel);

// One kernel of an executable, which owns it.
class KernelCode {
 public:
  const protocol::KernelT& description() const { return description_; }

  // Called as a launch that is not empty is enqueued. If it throws, the enqueue fails.
  virtual void noteEnqueued(const KernelLaunch& launch) = 0;

  // Whether the launch is sure to take so little time that the call which enqueues it may run it.
  virtual bool isBrief(const KernelLaunch& launch) const = 0;

  // Called before a launch that is not empty starts, to compile what it cannot run without.
  virtual void prepare(const KernelLaunch& launch) = 0;

  // Logs those of the optimizations that no earlier launch has used.
  void noteFired(protocol::OptimizationSet optimizations);

  // Whether an optimization of the library is enabled. If so, this notes that it has fired.
  bool fires(protocol::Optimization optimization);

 protected:
  explicit KernelCode(const protocol::KernelT& description) : description_(description) {}
  ~KernelCode() = default;

 private:
  const protocol::KernelT& description_;
  std::atomic<protocol::OptimizationSet> fired_ = 0;
};

// A program that is loaded on a device, with its own instance of the program-scope variables.
class Executable {
 public:
  virtual ~Executable() = default;

  virtual std::vector<std::string> kernelNames() const = 0;

  // Returns null if there is no such kernel.
  virtual KernelCode* findKernel(std::string_view name) = 0;

  virtual std::uint64_t variablesSize() const = 0;

  struct Variable {
    const protocol::HostVariableT* description = nullptr;
    std::byte* address = nullptr;
  };

  // Both are null if the application can reach no such variable.
  virtual Variable findVariable(std::string_view name) const = 0;
};

}  // namespace heddle::runtime
