// Recognizes the primitives of builtins/primitives.h, and the marker calls that passes leave for
// later passes.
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
  GridWord,
  HasFma,
  EndItem,

  // These are markers that addYields in cpu/item/waiting.h consumes.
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

// This mirrors HeddleOperation in builtins/primitives.h.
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

// Returns None unless `value` is the declaration of a primitive or a call to one.
Primitive primitiveOf(const llvm::Value& value);

llvm::SmallVector<llvm::Instruction*> callsTo(Primitive primitive, llvm::Function& function);

// The math primitives exist for vectors of any length. The target supplies their code.
inline constexpr llvm::StringLiteral kSleefPrefix = "__heddle_sleef_";
inline constexpr llvm::StringLiteral kRoughRsqrt = "__heddle_rough_rsqrt";
inline constexpr llvm::StringLiteral kDotPrefix = "__heddle_dot_";
bool isMathPrimitive(const llvm::Function& function);

// Whether the other packets of the work-group may run at this primitive.
constexpr bool suspends(Primitive primitive) {
  return primitive == Primitive::Barrier || primitive == Primitive::Yield;
}

constexpr bool isAcrossLanes(Primitive primitive) {
  return primitive >= Primitive::Ballot && primitive <= Primitive::Scan;
}

}  // namespace heddle::compiler
