// Describes the target processor to the compiler's stages: its capabilities, its tuning, and hooks
// for target-specific code. Each architecture implements this interface in a folder of its own.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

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

// If one byte of a page is readable, the whole page is.
inline constexpr unsigned kPageBytes = 4096;
inline constexpr std::int64_t kCacheLineBytes = 64;

struct Capabilities {
  static constexpr unsigned kNone = ~0U;

  unsigned registerBytes = 0;
  unsigned registerCount = 0;
  bool hasFma = false;
  bool hasMaskRegisters = false;
  // Whether one instruction sums the products of a word's four bytes.
  bool hasDotProduct = false;
  // Whether other cores may see plain accesses out of order.
  bool ordersWeakly = false;
  // Whether vectors of 64-bit integers convert to and from doubles in one instruction.
  bool convertsLongs = false;
  // These give the smallest element size that each kind of access supports, or kNone.
  unsigned minMaskedBytes = kNone;
  unsigned minGatherBytes = kNone;
  unsigned minScatterBytes = kNone;
  // One permute picks words from this many registers. It is 0 if there is no such instruction.
  unsigned permuteRegisters = 0;
};

class Target {
 public:
  Target(const Target&) = delete;
  virtual ~Target() = default;

  const Capabilities& capabilities() const { return capabilities_; }
  unsigned registerBytes() const { return capabilities_.registerBytes; }
  // Returns the number of floats in a vector register.
  unsigned lanes() const { return registerBytes() / 4; }
  bool hasMaskedAccess(unsigned bytes) const { return bytes >= capabilities_.minMaskedBytes; }
  bool hasGather(unsigned bytes) const { return bytes >= capabilities_.minGatherBytes; }
  bool hasScatter(unsigned bytes) const { return bytes >= capabilities_.minScatterBytes; }

  const Tuning& tuning() const { return tuning_; }
  // Returns the share of the last-level cache that belongs to the cores of this process.
  std::uint64_t cacheBytes() const;

  virtual llvm::TargetMachine& machine() const = 0;
  // A TargetMachine is not thread-safe, so this makes a separate one for another thread.
  virtual std::unique_ptr<llvm::TargetMachine> newMachine() const = 0;
  // Retargets a spir64 module. Its address spaces stay, since all map to the same flat memory.
  void adopt(llvm::Module& module) const;

  // For each lane, picks the 32-bit word of `registers` that the low bits of its index select.
  virtual llvm::Value* permuteWords(llvm::IRBuilderBase& builder,
                                    llvm::ArrayRef<llvm::Value*> registers,
                                    llvm::Value* indices) const = 0;
  // Makes the non-temporal stores of `function` visible to other threads before it returns.
  virtual void drainStreamingStores(llvm::Function& function) const = 0;

  // These run the target's optional optimizations. LLVM's passes clean up after the early ones, and
  // would undo the late ones.
  virtual void optimizeEarly(llvm::Function& function, Optimizations& optimizations) const = 0;
  virtual void optimizeLate(llvm::Function& function, Optimizations& optimizations) const = 0;

  // Returns a target with wider vectors whose code this one can run after `emulate`, or null.
  virtual std::unique_ptr<Target> widest() const { return nullptr; }
  // Expands the target intrinsics that the hooks above have emitted into plain IR.
  virtual void emulate(llvm::Module& /*module*/) const {}
  // Runs as the last stage before code generation, and lowers the math primitives.
  virtual void finish(llvm::Module& module) const = 0;
  // An archive of the functions that LLVM calls where the processor has no instruction.
  virtual llvm::StringRef runtimeLibrary() const { return {}; }

 protected:
  Target(const Capabilities& capabilities, const Tuning& tuning)
      : capabilities_(capabilities), tuning_(tuning) {}

  virtual void addAttributes(llvm::Function& function) const = 0;

 private:
  Capabilities capabilities_;
  Tuning tuning_;
};

// The folder `all` defines the functions below.

// Throws BuildError if the request names no instruction set that the compiler knows.
std::unique_ptr<Target> makeTarget(const protocol::RequestT& request);
// Sets `request` to target the processor that this process runs on.
void targetOwnProcessor(protocol::RequestT& request);
void initializeDisassemblers();

}  // namespace heddle::compiler
