// The compiler's side of builtins/primitives.h, and the calls that passes leave for later ones.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace llvm {
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

enum class Primitive : std::uint8_t {
  None,

  Dimensions,
  GlobalId,
  GlobalSize,
  GlobalOffset,
  GroupId,
  GroupCount,
  LocalId,
  LocalLinearId,
  LocalSize,
  EnqueuedLocalSize,
  GroupScratch,
  LaneId,
  LaneCount,
  AddressSpace,
  HostCall,
  HasFma,

  // See cpu/item/waiting.h, which leaves only yields.
  Retry,
  LineUp,

  Barrier,
  Yield,
  Ballot,
  Shuffle,
  Reduce,
  Scan,

  // See cpu/loops/boundary_versioning.h.
  First,
  Agree,
  Expect,
};

// The values of HeddleOperation.
enum class LaneOperation : std::uint8_t {
  Add,
  Multiply,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
};

// None unless `value` is a primitive's declaration or a call to it.
Primitive primitiveOf(const llvm::Value& value);

llvm::SmallVector<llvm::Instruction*> callsTo(Primitive primitive, llvm::Function& function);

// The math primitives exist for vectors of any length. The target supplies their code.
inline constexpr llvm::StringLiteral kSleefPrefix = "__heddle_sleef_";
inline constexpr llvm::StringLiteral kRoughRsqrt = "__heddle_rough_rsqrt";
bool isMathPrimitive(const llvm::Function& function);

// Where the other passes of the group may run.
constexpr bool suspends(Primitive primitive) {
  return primitive == Primitive::Barrier || primitive == Primitive::Yield;
}

constexpr bool isAcrossLanes(Primitive primitive) {
  return primitive >= Primitive::Ballot && primitive <= Primitive::Scan;
}

}  // namespace heddle::compiler
