// What the built-in library cannot say in OpenCL C. The compiler gives each its meaning.
#pragma once

#define HEDDLE_PURE __attribute__((const))
#define HEDDLE_ACROSS_LANES __attribute__((overloadable, convergent))

// These query the launch. `dimension` must be a constant below 3.
HEDDLE_PURE uint __heddle_dimensions(void);
HEDDLE_PURE ulong __heddle_global_id(uint dimension);
HEDDLE_PURE ulong __heddle_global_size(uint dimension);
HEDDLE_PURE ulong __heddle_global_offset(uint dimension);
HEDDLE_PURE ulong __heddle_group_id(uint dimension);
HEDDLE_PURE ulong __heddle_group_count(uint dimension);
HEDDLE_PURE ulong __heddle_local_id(uint dimension);
HEDDLE_PURE uint __heddle_local_linear_id(void);
HEDDLE_PURE ulong __heddle_local_size(uint dimension);
HEDDLE_PURE ulong __heddle_enqueued_local_size(uint dimension);

// On a CPU, one thread runs a whole group. Between two barriers its sub-groups run one after
// another, in the order of their ids, and the lanes of one run in lockstep. Where several lanes
// store to one address, the highest wins.
__attribute__((convergent)) void __heddle_barrier(void);

// A sub-group that waits in a loop lets later ones overtake it. This restores their order, and like
// a barrier must be reached by the whole group.
__attribute__((convergent)) void __heddle_line_up(void);

// Says that the loop around it repeats only when another thread has got ahead, and so never waits.
void __heddle_retry(void);

// Returns from the kernel, at any depth of calls.
__attribute__((noreturn)) void __heddle_end_item(void);

// 640 aligned bytes of local memory that belong to the library.
HEDDLE_PURE __local void* __heddle_group_scratch(void);

// A sub-group is `__heddle_lane_count()` work-items, at most 64, with consecutive linear local ids.
HEDDLE_PURE uint __heddle_lane_id(void);
HEDDLE_PURE uint __heddle_lane_count(void);

// A bit for each lane that is active here and whose predicate is not zero.
HEDDLE_ACROSS_LANES ulong __heddle_ballot(int predicate);

// Bitwise operations take integers only. Min and Max are also those of floating-point types.
enum HeddleOperation {
  kHeddleAdd,
  kHeddleMultiply,
  kHeddleMin,
  kHeddleMax,
  kHeddleUnsignedMin,
  kHeddleUnsignedMax,
  kHeddleAnd,
  kHeddleOr,
  kHeddleXor,
};

// These work across the active lanes. `operation`, `cluster` and `inclusive` are constants once all
// is inlined. A cluster is a power of two, or 0 for the whole sub-group. `lane` wraps around.
#define HEDDLE_LANE_PRIMITIVES(T)                                               \
  HEDDLE_ACROSS_LANES T __heddle_shuffle(T value, uint lane);                   \
  HEDDLE_ACROSS_LANES T __heddle_reduce(T value, uint operation, uint cluster); \
  HEDDLE_ACROSS_LANES T __heddle_scan(T value, uint operation, uint inclusive);

HEDDLE_LANE_PRIMITIVES(uchar)
HEDDLE_LANE_PRIMITIVES(ushort)
HEDDLE_LANE_PRIMITIVES(uint)
HEDDLE_LANE_PRIMITIVES(ulong)
HEDDLE_LANE_PRIMITIVES(half)
HEDDLE_LANE_PRIMITIVES(float)
HEDDLE_LANE_PRIMITIVES(double)

// Which memory an address is in, numbered as spir64 numbers them: 0 private, 1 global, 3 local.
HEDDLE_PURE uint __heddle_address_space(ulong address);

// Calls Launch::hostCall once for each active lane in turn. Pointers are passed as integers.
ulong __heddle_host_call(uint service, ulong a, ulong b, ulong c, ulong d);

// On a GPU, the word of the launch's HeddleGrid at that constant offset.
HEDDLE_PURE ulong __heddle_grid_word(uint offset);

// A HEDDLE_PURE declaration named __heddle_sleef_<function><f or d>_<accuracy>, such as
// __heddle_sleef_sinf_u10 or __heddle_sleef_fmodd_, becomes SLEEF's vector function of that name.
// Its parameters all have the type of its result.
//
// This is good to 11 bits, may take denormal numbers for zero, and may differ between instruction
// sets.
HEDDLE_PURE float __heddle_rough_rsqrt(float x);

// The sum of the products of four bytes. Only a target with such an instruction has these.
HEDDLE_PURE int __heddle_dot_ss(uint a, uint b);
HEDDLE_PURE uint __heddle_dot_uu(uint a, uint b);

// Whether llvm.fma is one instruction. A constant once all is inlined.
HEDDLE_PURE int __heddle_has_fma(void);
