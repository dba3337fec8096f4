// Pipes. Nothing here waits for another work-item, which may be a lane of the same vector or belong
// to a group that has not started. The active lanes of a sub-group share one atomic reservation.
#include "library.h"
#include "protocol/host_services.h"

typedef __global struct HeddlePipe* Pipe;
typedef __global struct HeddlePipeEnd* End;

// A reservation has the index of its first packet in the high half, and its number of packets in
// the low half.
typedef ulong Reservation;
#define NO_RESERVATION ULONG_MAX

Reservation __heddle_cast_reservation(reserve_id_t reservation);

HELPER End endOf(Pipe ring, bool writes) {
  return writes ? &ring->writing : &ring->reading;
}

HELPER uint firstActiveLane(void) {
  return __builtin_ctzl(__heddle_ballot(1));
}

HELPER bool isFirstActiveLane(void) {
  return __heddle_lane_id() == firstActiveLane();
}

// The first active lane's value, which the compiler then knows to be the same in all.
HELPER ulong ofFirstLane(ulong value) {
  return __heddle_shuffle(value, firstActiveLane());
}

// One reservation for all active lanes, of as many packets as it can get from `least` to `most`.
// All lanes run the loop alike, so that it is scalar code.
HELPER Reservation reserve(Pipe ring, bool writes, uint least, uint most, uint packetSize) {
  if (packetSize > ring->packetSize) return NO_RESERVATION;

  End end = endOf(ring, writes);
  while (true) {
    __heddle_retry();
    const ulong first = ofFirstLane(__atomic_load_n(&end->reserved, __ATOMIC_ACQUIRE));
    const ulong finished =
        ofFirstLane(__atomic_load_n(&endOf(ring, !writes)->finished, __ATOMIC_ACQUIRE));
    const ulong available = finished + (writes ? ring->capacity : 0) - first;
    if (available < least) return NO_RESERVATION;

    const ulong count = available < most ? available : most;
    const bool won =
        isFirstActiveLane() && __sync_bool_compare_and_swap(&end->reserved, first, first + count);
    if (__heddle_ballot(won) != 0) return (first % ring->capacity) << 32 | count;
  }
}

HELPER Reservation reserveExactly(Pipe ring, bool writes, uint count, uint packetSize) {
  const uint shared = ofFirstLane(count);
  return reserve(ring, writes, shared, shared, packetSize);
}

// Only one lane calls this. Reservations may be committed in any order, and the other end sees them
// whenever none is left open.
HELPER void commit(Pipe ring, bool writes, uint count) {
  End end = endOf(ring, writes);
  const ulong committed = __atomic_add_fetch(&end->committed, count, __ATOMIC_SEQ_CST);
  if (committed == __atomic_load_n(&end->reserved, __ATOMIC_SEQ_CST)) {
    __atomic_fetch_max(&end->finished, committed, __ATOMIC_RELEASE);
  }
}

HELPER uint countOf(Reservation reservation) {
  return reservation == NO_RESERVATION ? 0 : (uint)reservation;
}

HELPER ulong placeOf(Pipe ring, Reservation reservation, ulong index) {
  const ulong place = (reservation >> 32) + index;
  return place < ring->capacity ? place : place - ring->capacity;
}

HELPER void transfer(Pipe ring, bool writes, ulong place, void* packet, uint size) {
  __global char* stored = (__global char*)(ring + 1) + place * size;
  if (writes) {
    __builtin_memcpy(stored, packet, size);
  } else {
    __builtin_memcpy(packet, stored, size);
  }
}

HELPER void commitForSubGroup(Pipe ring, bool writes, uint count) {
  synchronizeLanes();
  if (isFirstActiveLane() && count != 0) commit(ring, writes, count);
}

// It shares nothing with other lanes, which on a GPU may come and go meanwhile.
HELPER Reservation reserveAlone(Pipe ring, bool writes, uint count, uint packetSize) {
  if (packetSize > ring->packetSize) return NO_RESERVATION;

  End end = endOf(ring, writes);
  while (true) {
    __heddle_retry();
    const ulong first = __atomic_load_n(&end->reserved, __ATOMIC_ACQUIRE);
    const ulong finished = __atomic_load_n(&endOf(ring, !writes)->finished, __ATOMIC_ACQUIRE);
    if (finished + (writes ? ring->capacity : 0) - first < count) return NO_RESERVATION;
    if (__sync_bool_compare_and_swap(&end->reserved, first, first + count))
      return (first % ring->capacity) << 32 | count;
  }
}

// Only SPIR-V can choose a pipe for each work-item.
HELPER bool differsBetweenLanes(Pipe ring) {
  return __heddle_ballot((ulong)ring != ofFirstLane((ulong)ring)) != 0;
}

HELPER int transferAlone(Pipe ring, bool writes, void* packet, uint size) {
  const Reservation own = reserveAlone(ring, writes, 1, size);
  if (own == NO_RESERVATION) return -1;
  transfer(ring, writes, placeOf(ring, own, 0), packet, size);
  commit(ring, writes, 1);
  return 0;
}

HELPER int transferOne(Pipe ring, bool writes, void* packet, uint size) {
  if (RARELY(differsBetweenLanes(ring))) return transferAlone(ring, writes, packet, size);

  const ulong lanes = __heddle_ballot(1);
  const Reservation shared = reserve(ring, writes, 1, __builtin_popcountl(lanes), size);
  const uint count = countOf(shared);
  const ulong first = shared >> 32;

  // With no gap among the lanes and no wrap in the ring, the packets move as one dense vector.
  uint rank = __heddle_lane_id();
  if ((lanes & (lanes + 1)) == 0 && first + count <= ring->capacity) {
    if (rank < count) transfer(ring, writes, first + rank, packet, size);
    synchronizeLanes();
  } else {
    rank = __heddle_scan(1u, kHeddleAdd, false);
    if (rank < count) transfer(ring, writes, placeOf(ring, shared, rank), packet, size);
  }

  commitForSubGroup(ring, writes, count);
  return rank < count ? 0 : -1;
}

// Reserves for all lanes at once if there is room, and otherwise for each lane separately.
HELPER Reservation reserveForItem(Pipe ring, bool writes, uint count, uint size) {
  const ulong total = __heddle_reduce((ulong)count, kHeddleAdd, 0);
  const uint before = __heddle_scan(count, kHeddleAdd, false);
  if (!differsBetweenLanes(ring) && total <= ring->capacity) {
    const Reservation shared = reserveExactly(ring, writes, total, size);
    if (shared != NO_RESERVATION) return placeOf(ring, shared, before) << 32 | count;
  }

  return reserveAlone(ring, writes, count, size);
}

HELPER void commitForItem(Pipe ring, bool writes, uint count) {
  if (!RARELY(differsBetweenLanes(ring))) {
    commitForSubGroup(ring, writes, __heddle_reduce(count, kHeddleAdd, 0));
  } else if (count != 0) {
    commit(ring, writes, count);
  }
}

HELPER Reservation reserveForGroup(Pipe ring, bool writes, uint count, uint size) {
  __local Reservation* shared = __heddle_group_scratch();
  __heddle_barrier();
  if (localLinearId() == 0) *shared = reserveExactly(ring, writes, count, size);
  __heddle_barrier();
  const Reservation reservation = *shared;
  __heddle_barrier();
  return reservation;
}

HELPER void commitForGroup(Pipe ring, bool writes, uint count) {
  __heddle_barrier();
  if (localLinearId() == 0 && count != 0) commit(ring, writes, count);
}

// Clang appends the size and the alignment of a packet to the arguments.
#define PACKET uint size, uint alignment

#define DEFINE_END(verb, writes)                                                                \
  int __##verb##_pipe_2(Pipe ring, void* packet, PACKET) {                                      \
    return transferOne(ring, writes, packet, size);                                             \
  }                                                                                             \
  int __##verb##_pipe_4(Pipe ring, Reservation reservation, uint index, void* packet, PACKET) { \
    if (index >= countOf(reservation)) return -1;                                               \
    transfer(ring, writes, placeOf(ring, reservation, index), packet, size);                    \
    return 0;                                                                                   \
  }                                                                                             \
  Reservation __reserve_##verb##_pipe(Pipe ring, uint count, PACKET) {                          \
    return reserveForItem(ring, writes, count, size);                                           \
  }                                                                                             \
  Reservation __sub_group_reserve_##verb##_pipe(Pipe ring, uint count, PACKET) {                \
    return reserveExactly(ring, writes, count, size);                                           \
  }                                                                                             \
  Reservation __work_group_reserve_##verb##_pipe(Pipe ring, uint count, PACKET) {               \
    return reserveForGroup(ring, writes, count, size);                                          \
  }                                                                                             \
  void __commit_##verb##_pipe(Pipe ring, Reservation reservation, PACKET) {                     \
    commitForItem(ring, writes, countOf(reservation));                                          \
  }                                                                                             \
  void __sub_group_commit_##verb##_pipe(Pipe ring, Reservation reservation, PACKET) {           \
    commitForSubGroup(ring, writes, countOf(reservation));                                      \
  }                                                                                             \
  void __work_group_commit_##verb##_pipe(Pipe ring, Reservation reservation, PACKET) {          \
    commitForGroup(ring, writes, countOf(reservation));                                         \
  }

DEFINE_END(read, false)
DEFINE_END(write, true)

#define DEFINE_QUERIES(access)                                                     \
  uint __get_pipe_num_packets_##access(Pipe ring, PACKET) {                        \
    const ulong read = __atomic_load_n(&ring->reading.reserved, __ATOMIC_ACQUIRE); \
    return __atomic_load_n(&ring->writing.committed, __ATOMIC_ACQUIRE) - read;     \
  }                                                                                \
  uint __get_pipe_max_packets_##access(Pipe ring, PACKET) {                        \
    return ring->capacity;                                                         \
  }

DEFINE_QUERIES(ro)
DEFINE_QUERIES(wo)

BUILTIN bool is_valid_reserve_id(reserve_id_t reservation) {
  return __heddle_cast_reservation(reservation) != NO_RESERVATION;
}
