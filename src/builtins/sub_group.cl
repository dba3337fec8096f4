// Sub-groups: ids, votes, ballots and shuffles. A sub-group is the lanes of one vector.
#include "collective.h"

BUILTIN uint get_sub_group_local_id(void) {
  return __heddle_lane_id();
}

BUILTIN uint get_sub_group_id(void) {
  return subGroupId();
}

BUILTIN uint get_max_sub_group_size(void) {
  return __heddle_lane_count();
}

BUILTIN uint get_sub_group_size(void) {
  const uint left = localLinearSize() - get_sub_group_id() * __heddle_lane_count();
  return __builtin_elementwise_min(left, __heddle_lane_count());
}

BUILTIN uint get_num_sub_groups(void) {
  return subGroupsIn(localLinearSize());
}

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return subGroupsIn(__heddle_enqueued_local_size(0) * __heddle_enqueued_local_size(1) *
                     __heddle_enqueued_local_size(2));
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
  synchronizeLanes();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_devices) {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
  synchronizeLanes();
}

HELPER uint firstActiveLane(void) {
  return __builtin_ctzl(__heddle_ballot(1));
}

BUILTIN int sub_group_elect(void) {
  return __heddle_lane_id() == firstActiveLane();
}

#define DEFINE_VOTES(prefix)                 \
  BUILTIN int prefix##any(int predicate) {   \
    return __heddle_ballot(predicate) != 0;  \
  }                                          \
  BUILTIN int prefix##all(int predicate) {   \
    return __heddle_ballot(!predicate) == 0; \
  }

DEFINE_VOTES(sub_group_)
DEFINE_VOTES(sub_group_non_uniform_)

// A ballot has 128 bits, of which lanes need no more than the lower half.
HELPER uint4 toBallot(ulong lanes) {
  return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

HELPER ulong lanesUpTo(uint lane) {
  return ((ulong)2 << lane) - 1;
}

HELPER ulong lanesBelow(uint lane) {
  return lanesUpTo(lane) >> 1;
}

HELPER ulong allLanes(void) {
  return lanesUpTo(__heddle_lane_count() - 1);
}

HELPER ulong fromBallot(uint4 ballot) {
  return (ulong)ballot.y << 32 | ballot.x;
}

BUILTIN uint4 sub_group_ballot(int predicate) {
  return toBallot(__heddle_ballot(predicate));
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) {
  return fromBallot(ballot) >> lane & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
  return sub_group_ballot_bit_extract(ballot, __heddle_lane_id());
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
  return __builtin_popcountl(fromBallot(ballot) & allLanes());
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcountl(fromBallot(ballot) & lanesUpTo(__heddle_lane_id()));
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcountl(fromBallot(ballot) & lanesBelow(__heddle_lane_id()));
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
  return __builtin_ctzg(fromBallot(ballot) & allLanes(), 64);
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
  return 63 - __builtin_clzg(fromBallot(ballot) & allLanes(), 64);
}

BUILTIN uint4 get_sub_group_eq_mask(void) {
  return toBallot((ulong)1 << __heddle_lane_id());
}

BUILTIN uint4 get_sub_group_lt_mask(void) {
  return toBallot(lanesBelow(__heddle_lane_id()));
}

BUILTIN uint4 get_sub_group_le_mask(void) {
  return toBallot(lanesUpTo(__heddle_lane_id()));
}

BUILTIN uint4 get_sub_group_gt_mask(void) {
  return toBallot(allLanes() & ~lanesUpTo(__heddle_lane_id()));
}

BUILTIN uint4 get_sub_group_ge_mask(void) {
  return toBallot(allLanes() & ~lanesBelow(__heddle_lane_id()));
}

#define DEFINE_SHUFFLE(name, T, Operand, lane) \
  BUILTIN T name(T x, Operand operand) {       \
    return __heddle_shuffle(x, lane);          \
  }

#define DEFINE_SHUFFLES(T)                                                            \
  DEFINE_SHUFFLE(sub_group_broadcast, T, uint, operand)                               \
  DEFINE_SHUFFLE(sub_group_non_uniform_broadcast, T, uint, operand)                   \
  DEFINE_SHUFFLE(sub_group_shuffle, T, uint, operand)                                 \
  DEFINE_SHUFFLE(sub_group_shuffle_xor, T, uint, __heddle_lane_id() ^ operand)        \
  DEFINE_SHUFFLE(sub_group_shuffle_up, T, uint, __heddle_lane_id() - operand)         \
  DEFINE_SHUFFLE(sub_group_shuffle_down, T, uint, __heddle_lane_id() + operand)       \
  DEFINE_SHUFFLE(sub_group_rotate, T, int, __heddle_lane_id() + operand)              \
                                                                                      \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint cluster) {                \
    const uint lane = __heddle_lane_id();                                             \
    return __heddle_shuffle(x, (lane & -cluster) | ((lane + delta) & (cluster - 1))); \
  }                                                                                   \
  BUILTIN T sub_group_broadcast_first(T x) {                                          \
    return __heddle_shuffle(x, firstActiveLane());                                    \
  }                                                                                   \
  BUILTIN int sub_group_non_uniform_all_equal(T x) {                                  \
    return sub_group_all(x == sub_group_broadcast_first(x));                          \
  }
FOR_LANE_TYPES(DEFINE_SHUFFLES)
