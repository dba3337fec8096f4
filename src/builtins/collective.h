// What the functions of sub-groups and of work-groups share.
#pragma once

#include "library.h"

HELPER uint subGroupsIn(uint workItems) {
  return (workItems + __heddle_lane_count() - 1) / __heddle_lane_count();
}

// The subtraction lets the vectorizer see that the result is uniform.
HELPER uint subGroupId(void) {
  return (localLinearId() - __heddle_lane_id()) / __heddle_lane_count();
}

// The primitives know unsigned and floating-point types; an operation says if it is signed.
#define FOR_LANE_TYPES(F) FOR_UNSIGNED(F) FOR_FLOATING(F)

// F(name, type, type for the primitives, operation)
#define FOR_INTEGER_OPERATIONS(F, T)     \
  F(add, u##T, u##T, kHeddleAdd)         \
  F(mul, u##T, u##T, kHeddleMultiply)    \
  F(and, u##T, u##T, kHeddleAnd)         \
  F(or, u##T, u##T, kHeddleOr)           \
  F(xor, u##T, u##T, kHeddleXor)         \
  F(min, u##T, u##T, kHeddleUnsignedMin) \
  F(max, u##T, u##T, kHeddleUnsignedMax) \
  F(min, T, u##T, kHeddleMin)            \
  F(max, T, u##T, kHeddleMax)

#define FOR_FLOATING_OPERATIONS(F, T) \
  F(add, T, T, kHeddleAdd)            \
  F(mul, T, T, kHeddleMultiply)       \
  F(min, T, T, kHeddleMin)            \
  F(max, T, T, kHeddleMax)

// F(name of the operation on truth values, name of the one on bits)
#define FOR_LOGICAL_OPERATIONS(F) F(logical_and, and) F(logical_or, or) F(logical_xor, xor)

// The mask is for the identity of `and`, which has every bit set.
#define DEFINE_ON_TRUTH(prefix, name, bitwise)          \
  BUILTIN int prefix##name(int predicate) {             \
    return prefix##bitwise((uint)(predicate != 0)) & 1; \
  }
