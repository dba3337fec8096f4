// The compiler's side of builtins/primitives.h, and the calls that passes leave for later ones.
#pragma once

#include <cstdint>

namespace llvm {
class Value;
}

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

  Barrier,
  Ballot,
  Shuffle,
  Reduce,
  Scan,

  // See vectorize/speculation.h.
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

constexpr bool isAcrossLanes(Primitive primitive) {
  return primitive >= Primitive::Ballot && primitive <= Primitive::Scan;
}

}  // namespace heddle::compiler
