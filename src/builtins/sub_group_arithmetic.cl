// Reductions and scans over the active lanes of a sub-group.
#include "collective.h"

#define DEFINE_FAMILY(prefix, name, T, Lane, operation) \
  BUILTIN T prefix##reduce_##name(T x) {                \
    return __heddle_reduce((Lane)x, operation, 0);      \
  }                                                     \
  BUILTIN T prefix##scan_inclusive_##name(T x) {        \
    return __heddle_scan((Lane)x, operation, 1);        \
  }                                                     \
  BUILTIN T prefix##scan_exclusive_##name(T x) {        \
    return __heddle_scan((Lane)x, operation, 0);        \
  }

#define DEFINE_OPERATION(name, T, Lane, operation)                 \
  DEFINE_FAMILY(sub_group_, name, T, Lane, operation)              \
  DEFINE_FAMILY(sub_group_non_uniform_, name, T, Lane, operation)  \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) { \
    return __heddle_reduce((Lane)x, operation, cluster);           \
  }

#define DEFINE_INTEGER(T) FOR_INTEGER_OPERATIONS(DEFINE_OPERATION, T)
#define DEFINE_FLOATING(T) FOR_FLOATING_OPERATIONS(DEFINE_OPERATION, T)
FOR_SIGNED(DEFINE_INTEGER)
FOR_FLOATING(DEFINE_FLOATING)

#define DEFINE_LOGICAL(name, bitwise)                                             \
  DEFINE_ON_TRUTH(sub_group_non_uniform_reduce_, name, bitwise)                   \
  DEFINE_ON_TRUTH(sub_group_non_uniform_scan_inclusive_, name, bitwise)           \
  DEFINE_ON_TRUTH(sub_group_non_uniform_scan_exclusive_, name, bitwise)           \
  BUILTIN int sub_group_clustered_reduce_##name(int predicate, uint cluster) {    \
    return sub_group_clustered_reduce_##bitwise((uint)(predicate != 0), cluster); \
  }
FOR_LOGICAL_OPERATIONS(DEFINE_LOGICAL)
