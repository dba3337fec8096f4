// cl_intel_subgroups, with its char, short and long companions.
#include "collective.h"

#define DEFINE_SHUFFLES(T)                                                                 \
  BUILTIN T intel_sub_group_broadcast(T x, uint lane) {                                    \
    return __heddle_shuffle(x, lane);                                                      \
  }                                                                                        \
  BUILTIN T intel_sub_group_shuffle(T x, uint lane) {                                      \
    return __heddle_shuffle(x, lane);                                                      \
  }                                                                                        \
  BUILTIN T intel_sub_group_shuffle_xor(T x, uint mask) {                                  \
    return __heddle_shuffle(x, __heddle_lane_id() ^ mask);                                 \
  }                                                                                        \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                  \
    const uint lane = __heddle_lane_id() + delta;                                          \
    const T near = __heddle_shuffle(current, lane);                                        \
    const T far = __heddle_shuffle(next, lane);                                            \
    return lane < __heddle_lane_count() ? near : far;                                      \
  }                                                                                        \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                \
    return intel_sub_group_shuffle_down(previous, current, __heddle_lane_count() - delta); \
  }
FOR_LANE_TYPES(DEFINE_SHUFFLES)

#define DEFINE_ALIAS(name, T)   \
  BUILTIN T intel_##name(T x) { \
    return name(x);             \
  }

#define DEFINE_OPERATION(name, T)                  \
  DEFINE_ALIAS(sub_group_reduce_##name, T)         \
  DEFINE_ALIAS(sub_group_scan_inclusive_##name, T) \
  DEFINE_ALIAS(sub_group_scan_exclusive_##name, T)

#define DEFINE_ARITHMETIC(T) \
  DEFINE_OPERATION(add, T) DEFINE_OPERATION(min, T) DEFINE_OPERATION(max, T)
DEFINE_ARITHMETIC(char)
DEFINE_ARITHMETIC(uchar)
DEFINE_ARITHMETIC(short)
DEFINE_ARITHMETIC(ushort)

// Component i of every lane is one run of memory.
#define DEFINE_BLOCK(suffix, T, count, V)                                                 \
  BUILTIN V intel_sub_group_block_read##suffix(const T* block) {                          \
    V result;                                                                             \
    _Pragma("unroll") for (uint i = 0; i < count; ++i) {                                  \
      ((private T*)&result)[i] = (block + i * __heddle_lane_count())[__heddle_lane_id()]; \
    }                                                                                     \
    return result;                                                                        \
  }                                                                                       \
  BUILTIN void intel_sub_group_block_write##suffix(T* block, V data) {                    \
    _Pragma("unroll") for (uint i = 0; i < count; ++i) {                                  \
      (block + i * __heddle_lane_count())[__heddle_lane_id()] = ((private T*)&data)[i];   \
    }                                                                                     \
  }

FOR_BLOCK_TYPES(DEFINE_BLOCK)
