// Reductions and scans over a warp, and the work-group functions on top of them.
#include "collective.h"
#include "nvptx.h"

#define ALL_LANES 0xFFFFFFFFul

#define DEFINE_INTEGER_ALGEBRA(T)                                              \
  HELPER u##T combine(u##T a, u##T b, uint operation) {                        \
    switch (operation) {                                                       \
      case kHeddleAdd: return a + b;                                           \
      case kHeddleMultiply: return 1u * a * b;                                 \
      case kHeddleMin: return (T)a < (T)b ? a : b;                             \
      case kHeddleMax: return (T)a > (T)b ? a : b;                             \
      case kHeddleUnsignedMin: return a < b ? a : b;                           \
      case kHeddleUnsignedMax: return a > b ? a : b;                           \
      case kHeddleAnd: return a & b;                                           \
      case kHeddleOr: return a | b;                                            \
      default: return a ^ b;                                                   \
    }                                                                          \
  }                                                                            \
  HELPER u##T identityLike(u##T example, uint operation) {                     \
    const u##T sign = (u##T)1 << (BITS(T) - 1);                                \
    if (operation == kHeddleMin || operation == kHeddleMax)                    \
      return sign - (operation == kHeddleMin);                                 \
    if (operation == kHeddleUnsignedMin || operation == kHeddleAnd) return -1; \
    return operation == kHeddleMultiply;                                       \
  }
FOR_SIGNED(DEFINE_INTEGER_ALGEBRA)

#define DEFINE_REAL_ALGEBRA(T)                                                 \
  HELPER T combine(T a, T b, uint operation) {                                 \
    if (operation == kHeddleAdd) return a + b;                                 \
    if (operation == kHeddleMultiply) return a * b;                            \
    return operation == kHeddleMin ? __builtin_elementwise_min(a, b)           \
                                   : __builtin_elementwise_max(a, b);          \
  }                                                                            \
  HELPER T identityLike(T example, uint operation) {                           \
    if (operation == kHeddleMin) return INFINITY;                              \
    return operation == kHeddleMax ? -INFINITY : operation == kHeddleMultiply; \
  }
FOR_FLOATING(DEFINE_REAL_ALGEBRA)

#define DEFINE_ACROSS_LANES(T)                                                                     \
  /* Goes through the active lanes in turn, and combines those in [first, end). */                 \
  HELPER T combineLanes(T value, uint operation, ulong active, uint first, uint end) {             \
    T result = identityLike(value, operation);                                                     \
    bool isEmpty = true;                                                                           \
    _Pragma("nounroll") for (uint rest = active; rest != 0; rest &= rest - 1) {                    \
      const uint lane = __builtin_ctz(rest);                                                       \
      const T part = __heddle_shuffle(value, lane);                                                \
      if (lane < first || lane >= end) continue;                                                   \
      result = isEmpty ? part : combine(result, part, operation);                                  \
      isEmpty = false;                                                                             \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
  BUILTIN T OWN(__heddle_reduce)(T value, uint operation, uint cluster) {                          \
    if (cluster == 0) cluster = WARP_SIZE;                                                         \
    const uint lane = __heddle_lane_id();                                                          \
    const ulong active = __heddle_ballot(1);                                                       \
    if (RARELY(active != ALL_LANES))                                                               \
      return combineLanes(value, operation, active, lane & -cluster, (lane & -cluster) + cluster); \
    _Pragma("unroll") for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {               \
      if (distance < cluster)                                                                      \
        value = combine(value, __heddle_shuffle(value, lane ^ distance), operation);               \
    }                                                                                              \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN T OWN(__heddle_scan)(T value, uint operation, uint inclusive) {                          \
    const uint lane = __heddle_lane_id();                                                          \
    const ulong active = __heddle_ballot(1);                                                       \
    if (RARELY(active != ALL_LANES))                                                               \
      return combineLanes(value, operation, active, 0, lane + inclusive);                          \
    _Pragma("unroll") for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {               \
      const T earlier = __heddle_shuffle(value, lane - distance);                                  \
      value = lane >= distance ? combine(earlier, value, operation) : value;                       \
    }                                                                                              \
    if (inclusive) return value;                                                                   \
    const T earlier = __heddle_shuffle(value, lane - 1);                                           \
    return lane == 0 ? identityLike(value, operation) : earlier;                                   \
  }                                                                                                \
  /* Combines the values of the group's first `warps` warps. */                                    \
  HELPER T combineWarps(T value, uint operation, uint warps) {                                     \
    local T* totals = __heddle_group_scratch();                                                    \
    const T total = OWN(__heddle_reduce)(value, operation, 0);                                     \
    if (__heddle_lane_id() == 0) totals[subGroupId()] = total;                                     \
    __heddle_barrier();                                                                            \
    T result = identityLike(value, operation);                                                     \
    for (uint warp = 0; warp < warps; ++warp) {                                                    \
      result = warp == 0 ? totals[0] : combine(result, totals[warp], operation);                   \
    }                                                                                              \
    __heddle_barrier();                                                                            \
    return result;                                                                                 \
  }                                                                                                \
  HELPER T scanGroup(T value, uint operation, uint inclusive) {                                    \
    __heddle_line_up();                                                                            \
    const T scanned = OWN(__heddle_scan)(value, operation, inclusive);                             \
    const T before = combineWarps(value, operation, subGroupId());                                 \
    return subGroupId() == 0 ? scanned : combine(before, scanned, operation);                      \
  }                                                                                                \
  BUILTIN T OWN(work_group_broadcast)(T value, size_t x) {                                         \
    local T* shared = __heddle_group_scratch();                                                    \
    if (localLinearId() == x) *shared = value;                                                     \
    __heddle_barrier();                                                                            \
    value = *shared;                                                                               \
    __heddle_barrier();                                                                            \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN T OWN(work_group_broadcast)(T value, size_t x, size_t y) {                               \
    return OWN(work_group_broadcast)(value, x + __heddle_local_size(0) * y);                       \
  }                                                                                                \
  BUILTIN T OWN(work_group_broadcast)(T value, size_t x, size_t y, size_t z) {                     \
    return OWN(work_group_broadcast)(value, x, y + __heddle_local_size(1) * z);                    \
  }
FOR_LANE_TYPES(DEFINE_ACROSS_LANES)

#define DEFINE_OPERATION(name, T, Lane, operation)                           \
  BUILTIN T OWN(work_group_reduce_##name)(T x) {                             \
    __heddle_line_up();                                                      \
    return combineWarps((Lane)x, operation, subGroupsIn(localLinearSize())); \
  }                                                                          \
  BUILTIN T OWN(work_group_scan_inclusive_##name)(T x) {                     \
    return scanGroup((Lane)x, operation, 1);                                 \
  }                                                                          \
  BUILTIN T OWN(work_group_scan_exclusive_##name)(T x) {                     \
    return scanGroup((Lane)x, operation, 0);                                 \
  }

#define DEFINE_INTEGER(T) FOR_INTEGER_OPERATIONS(DEFINE_OPERATION, T)
#define DEFINE_FLOATING(T) FOR_FLOATING_OPERATIONS(DEFINE_OPERATION, T)
FOR_SIGNED(DEFINE_INTEGER)
FOR_FLOATING(DEFINE_FLOATING)

#define DEFINE_LOGICAL(name, bitwise)                                \
  DEFINE_ON_TRUTH(__nvptx_work_group_reduce_, name, bitwise)         \
  DEFINE_ON_TRUTH(__nvptx_work_group_scan_inclusive_, name, bitwise) \
  DEFINE_ON_TRUTH(__nvptx_work_group_scan_exclusive_, name, bitwise)
FOR_LOGICAL_OPERATIONS(DEFINE_LOGICAL)

BUILTIN int OWN(work_group_all)(int predicate) {
  return OWN(work_group_reduce_logical_and)(predicate);
}

BUILTIN int OWN(work_group_any)(int predicate) {
  return OWN(work_group_reduce_logical_or)(predicate);
}
