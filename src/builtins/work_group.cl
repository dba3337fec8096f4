// Work-group collective functions, with cl_khr_work_group_uniform_arithmetic.
//
// Sub-groups run in order, so each adds its part to a running value in local memory, and one
// barrier is enough. The result is published in a second place, because the first sub-groups may
// begin the next collective before the last ones have read it.
#include "collective.h"

#define RUNNING(T) (((local T*)__heddle_group_scratch())[0])
#define PUBLISHED(T) (*(local T*)((local ulong*)__heddle_group_scratch() + 1))
#define RUNNING_IN_LANE(T) \
  (((local T*)((local char*)__heddle_group_scratch() + 128))[__heddle_lane_id()])

HELPER bool isFirstSubGroup(void) {
  return subGroupId() == 0;
}

HELPER uint laterSubGroups(void) {
  return subGroupsIn(localLinearSize()) - 1 - subGroupId();
}

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define COMBINE_min __builtin_elementwise_min
#define COMBINE_max __builtin_elementwise_max

#define DEFINE_OPERATION(name, T, Lane, operation)                                             \
  /* Combines `part` with all that earlier sub-groups have added. */                           \
  HELPER T afterEarlier_##name(T part) {                                                       \
    return isFirstSubGroup() ? part : (T)COMBINE_##name(RUNNING(T), part);                     \
  }                                                                                            \
  HELPER T finishScan_##name(T x, T scanned) {                                                 \
    __heddle_line_up();                                                                        \
    const T result = afterEarlier_##name(scanned);                                             \
    RUNNING(T) = afterEarlier_##name((T)__heddle_reduce((Lane)x, operation, 0));               \
    __heddle_barrier();                                                                        \
    return result;                                                                             \
  }                                                                                            \
  BUILTIN T work_group_scan_inclusive_##name(T x) {                                            \
    return finishScan_##name(x, (T)__heddle_scan((Lane)x, operation, 1));                      \
  }                                                                                            \
  BUILTIN T work_group_scan_exclusive_##name(T x) {                                            \
    return finishScan_##name(x, (T)__heddle_scan((Lane)x, operation, 0));                      \
  }                                                                                            \
  /* Lanes are combined only at the end, and the last sub-group apart, as it may lack some. */ \
  BUILTIN T work_group_reduce_##name(T x) {                                                    \
    __heddle_line_up();                                                                        \
    if (laterSubGroups() == 0) {                                                               \
      PUBLISHED(T) = afterEarlier_##name((T)__heddle_reduce((Lane)x, operation, 0));           \
    } else {                                                                                   \
      if (!isFirstSubGroup()) x = COMBINE_##name(RUNNING_IN_LANE(T), x);                       \
      RUNNING_IN_LANE(T) = x;                                                                  \
      if (laterSubGroups() == 1) RUNNING(T) = __heddle_reduce((Lane)x, operation, 0);          \
    }                                                                                          \
    __heddle_barrier();                                                                        \
    return PUBLISHED(T);                                                                       \
  }

#define DEFINE_INTEGER(T) FOR_INTEGER_OPERATIONS(DEFINE_OPERATION, T)
#define DEFINE_FLOATING(T) FOR_FLOATING_OPERATIONS(DEFINE_OPERATION, T)
FOR_SIGNED(DEFINE_INTEGER)
FOR_FLOATING(DEFINE_FLOATING)

#define DEFINE_LOGICAL(name, bitwise)                        \
  DEFINE_ON_TRUTH(work_group_reduce_, name, bitwise)         \
  DEFINE_ON_TRUTH(work_group_scan_inclusive_, name, bitwise) \
  DEFINE_ON_TRUTH(work_group_scan_exclusive_, name, bitwise)
FOR_LOGICAL_OPERATIONS(DEFINE_LOGICAL)

BUILTIN int work_group_all(int predicate) {
  return work_group_reduce_logical_and(predicate);
}

BUILTIN int work_group_any(int predicate) {
  return work_group_reduce_logical_or(predicate);
}

#define DEFINE_BROADCASTS(T)                                               \
  BUILTIN T work_group_broadcast(T value, size_t x) {                      \
    __heddle_line_up();                                                    \
    if (localLinearId() == x) RUNNING(T) = value;                          \
    synchronizeLanes();                                                    \
    if (laterSubGroups() == 0) PUBLISHED(T) = RUNNING(T);                  \
    __heddle_barrier();                                                    \
    return PUBLISHED(T);                                                   \
  }                                                                        \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) {            \
    return work_group_broadcast(value, x + __heddle_local_size(0) * y);    \
  }                                                                        \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {  \
    return work_group_broadcast(value, x, y + __heddle_local_size(1) * z); \
  }
FOR_LANE_TYPES(DEFINE_BROADCASTS)
