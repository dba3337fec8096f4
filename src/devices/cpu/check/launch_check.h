// Checked mode's view of one launch and its children: the memory that they were given, and the
// faults that they have made.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/launch.h"

namespace heddle::cpu {

// The extent of an argument or a variable, against which its accesses are checked.
struct Bounds {
  // This is null for memory that is known only by its address.
  const std::string* name = nullptr;
  bool isArgument = false;
  protocol::AddressSpace space = protocol::AddressSpace::Private;
  // How far its pointer is from its start. An SVM argument may point into the middle.
  std::uint64_t lead = 0;
  std::uint64_t size = 0;
  // How far its start is from being aligned. The application's own memory may start anywhere, which
  // is no fault of the kernel.
  std::uint64_t skew = 0;
  bool isReadOnly = false;
  // Whether its accesses are recorded in shadow memory, to find races.
  bool isWatched = false;
  // If it is known which of its bytes have been written, this has a flag for each, from its start.
  std::atomic<bool>* written = nullptr;
  // It is the application's own memory, which the device cannot reach.
  bool isOutOfReach = false;

  std::string describe() const;
};

struct Fault {
  // Faults with the same key are repeats.
  std::string key;
  std::string heading;
  std::string details;
};

class LaunchCheck {
 public:
  explicit LaunchCheck(const runtime::KernelLaunch& launch);

  const Bounds& argument(std::size_t index) const { return arguments_[index].bounds; }

  // The buffer or shared allocation that holds an address, with `lead` up to that address.
  std::optional<Bounds> find(std::uint64_t address) const;

  // Whether the kernel may have been told of memory that Heddle does not know.
  bool followsPointers() const { return launch_.followsPointers(); }
  bool reachesAllHostMemory() const {
    return launch_.device().description().reachesAllHostMemory();
  }

  // Prints the fault, unless this process has printed one with the same key.
  void report(const Fault& fault);
  void countFaults(std::uint64_t count) { faults_ += count; }

  // A kernel that cannot stop faulting is not run to its end.
  void abandon() { isAbandoned_ = true; }
  bool isAbandoned() const { return isAbandoned_.load(std::memory_order_relaxed); }

  // Throws if there was a fault.
  void finish() const;

 private:
  struct Argument {
    std::uint64_t start = 0;
    Bounds bounds;
  };

  void watchWrittenBuffers();

  const runtime::KernelLaunch& launch_;
  std::vector<Argument> arguments_;
  std::atomic<std::uint64_t> faults_ = 0;
  std::atomic<bool> isAbandoned_ = false;
  std::mutex mutex_;
  std::string firstHeading_;
  std::uint64_t printed_ = 0;
};

}  // namespace heddle::cpu
