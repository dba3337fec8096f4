// The processor that code is made for, as the stages see it: what it can do, what is fast on it,
// and hooks for the code that only it needs. Each architecture implements this in a folder of its
// own.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <memory>
#include <string>

#include "compiler/cpu/target/tuning.h"
#include "compiler/support/optimizations.h"
#include "protocol/messages_generated.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Module;
class TargetMachine;
class Value;
}  // namespace llvm

namespace heddle::compiler {

// Where one byte of a page can be read, all can.
inline constexpr unsigned kPageBytes = 4096;
inline constexpr std::int64_t kCacheLineBytes = 64;

struct Capabilities {
  static constexpr unsigned kNone = ~0U;

  unsigned registerBytes = 0;
  unsigned registerCount = 0;
  bool hasFma = false;
  bool hasMaskRegisters = false;
  // It converts between vectors of 64-bit integers and of doubles.
  bool convertsLongs = false;
  // The size of the smallest element that each kind of access exists for.
  unsigned minMaskedBytes = kNone;
  unsigned minGatherBytes = kNone;
  unsigned minScatterBytes = kNone;
  // How many registers one permute picks words from, or 0 if there is no such instruction.
  unsigned permuteRegisters = 0;
};

class Target {
 public:
  Target(const Target&) = delete;
  virtual ~Target() = default;

  const Capabilities& capabilities() const { return capabilities_; }
  unsigned registerBytes() const { return capabilities_.registerBytes; }
  // The floats in a register.
  unsigned lanes() const { return registerBytes() / 4; }
  bool hasMaskedAccess(unsigned bytes) const { return bytes >= capabilities_.minMaskedBytes; }
  bool hasGather(unsigned bytes) const { return bytes >= capabilities_.minGatherBytes; }
  bool hasScatter(unsigned bytes) const { return bytes >= capabilities_.minScatterBytes; }

  const Tuning& tuning() const { return tuning_; }
  // The share of the last cache that the cores of this process have.
  std::uint64_t cacheBytes() const;

  virtual llvm::TargetMachine& machine() const = 0;
  // A machine serves one thread. This makes one for another.
  virtual std::unique_ptr<llvm::TargetMachine> newMachine() const = 0;
  // Makes a spir64 module one for this target. Address spaces stay; they all mean the same here.
  void adopt(llvm::Module& module) const;

  // For each lane, picks the 32-bit word of `registers` that the low bits of its index name.
  virtual llvm::Value* permuteWords(llvm::IRBuilderBase& builder,
                                    llvm::ArrayRef<llvm::Value*> registers,
                                    llvm::Value* indices) const = 0;
  // Before `function` returns, makes its stores that bypassed the caches visible.
  virtual void drainStreamingStores(llvm::Function& function) const = 0;

  // The target's own optional optimizations: those that LLVM's passes tidy up after, and those
  // that they would undo.
  virtual void optimizeEarly(llvm::Function& function, Optimizations& optimizations) const = 0;
  virtual void optimizeLate(llvm::Function& function, Optimizations& optimizations) const = 0;

  // Spells out in plain IR the instructions that the hooks above have asked for by name, so that a
  // processor without them can run the code.
  virtual void emulate(llvm::Module& module) const = 0;
  // The last stage before code generation. It gives the math primitives their code.
  virtual void finish(llvm::Module& module) const = 0;

 protected:
  Target(const Capabilities& capabilities, const Tuning& tuning)
      : capabilities_(capabilities), tuning_(tuning) {}

  virtual void addAttributes(llvm::Function& function) const = 0;

 private:
  Capabilities capabilities_;
  Tuning tuning_;
};

// The architecture that the compiler is built for defines these.

// Throws BuildError if the request names no instruction set of the architecture.
std::unique_ptr<Target> makeTarget(const protocol::RequestT& request);
// The target with the widest vectors, which tests can plan for on any processor.
std::unique_ptr<Target> makeWidestTarget();
// Makes `request` one for the processor that this process runs on.
void targetOwnProcessor(protocol::RequestT& request);

}  // namespace heddle::compiler
