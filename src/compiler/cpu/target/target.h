// All that the compiler knows about x86.
#pragma once

#include <memory>
#include <string>

#include "protocol/messages_generated.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

// Where one byte of a page can be read, all can.
inline constexpr unsigned kPageBytes = 4096;

class Target {
 public:
  // `forHost` tunes for this machine's CPU. Beyond the level, code uses only `features`, which are
  // LLVM's names with commas between.
  Target(protocol::Isa isa, bool forHost, std::string features = "");

  // Those of the CPU that this process sees.
  static std::string ownFeatures();

  llvm::TargetMachine& machine() const { return machine_; }
  // One for another thread.
  std::unique_ptr<llvm::TargetMachine> newMachine() const;
  protocol::Isa isa() const { return isa_; }

  unsigned registerBytes() const;
  unsigned registerCount() const { return isa_ == protocol::Isa::Avx512 ? 32 : 16; }
  // The floats in a register.
  unsigned lanes() const { return registerBytes() / 4; }

  // What the cores of this process have of the last cache.
  static std::uint64_t cacheBytes();
  // Before `function` returns, makes its stores that bypassed the caches visible.
  static void drainStreamingStores(llvm::Function& function);
  // Keeps spilled vectors from straddling cache lines, at the cost of one general register.
  static void alignSpills(llvm::Module& module);

  // False for code that may run anywhere.
  bool isForIntel() const { return forHost_ && __builtin_cpu_is("intel") != 0; }
  // How many independent operations on integer vectors it may take to keep a core busy.
  unsigned operationsInFlight() const;

  bool hasFma() const { return isa_ != protocol::Isa::Sse42; }
  bool hasMaskRegisters() const { return isa_ == protocol::Isa::Avx512; }
  // Between vectors of 64-bit integers and of doubles.
  bool convertsLongs() const { return isa_ == protocol::Isa::Avx512; }
  bool hasMaskedAccess(unsigned elementBytes) const;
  bool hasGather(unsigned elementBytes) const { return hasFma() && elementBytes >= 4; }
  bool hasScatter(unsigned elementBytes) const { return hasMaskRegisters() && elementBytes >= 4; }

  // Makes a spir64 module one for this target. Address spaces stay; they all mean the same here.
  void adopt(llvm::Module& module) const;
  void adopt(llvm::Function& function) const;

 private:
  protocol::Isa isa_;
  bool forHost_;
  std::string features_;
  llvm::TargetMachine& machine_;
};

}  // namespace heddle::compiler
