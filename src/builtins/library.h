// What every source of the built-in library shares.
//
// All code here is for one work-item and will run as many vector lanes, so it prefers selects to
// branches, and uses no tables. The library holds as few overloads as it can, and the linker
// (compiler/lowering/link_builtins.cpp) derives the others:
//
// - A vector overload calls the scalar one for each component, or `__component_<name>` if that
//   exists.
// - A generic pointer serves every address space, and `void*` every pointee.
// - An integer overload serves the other signedness, and a float overload serves half.
// - `__relaxed_<name>` replaces a function under -cl-unsafe-math-optimizations.
// - `__nvptx_<name>` replaces a function, or defines a primitive, on NVIDIA's GPUs.
// - A declared function whose name starts with `__heddle_cast` turns its argument into its result
//   type with the same bits. This is the way in and out of images, events and other handles.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "primitives.h"

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

#define RARELY(condition) __builtin_expect(condition, 0)

#define FOR_FLOAT_AND_DOUBLE(F) F(float) F(double)
#define FOR_FLOATING(F) F(half) FOR_FLOAT_AND_DOUBLE(F)
#define FOR_UNSIGNED(F) F(uchar) F(ushort) F(uint) F(ulong)
#define FOR_SIGNED(F) F(char) F(short) F(int) F(long)
#define FOR_INTEGERS(F) FOR_SIGNED(F) FOR_UNSIGNED(F)

#define BITS(T) (8 * (uint)sizeof(T))

// The multiply-add is fused only on processors where that is fast.
#define DEFINE_MULTIPLY_ADD(T)                         \
  HELPER T multiplyAdd(T a, T b, T c) {                \
    _Pragma("OPENCL FP_CONTRACT ON") return a * b + c; \
  }
FOR_FLOATING(DEFINE_MULTIPLY_ADD)

HELPER uint localLinearId(void) {
  return __heddle_local_linear_id();
}

HELPER uint localLinearSize(void) {
  return __heddle_local_size(0) * __heddle_local_size(1) * __heddle_local_size(2);
}

// Lanes run in lockstep, so this only restrains the optimizer: the fence keeps memory accesses on
// their side, and the convergent call keeps the fence from being copied into branches.
HELPER void synchronizeLanes(void) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __heddle_ballot(1);
}

// Lists Intel's block reads and writes as DEFINE(suffix, element type, count, vector type).
#define FOR_BLOCK_WIDTHS(DEFINE, suffix, T) \
  DEFINE(suffix, T, 1, T)                   \
  DEFINE(suffix##2, T, 2, T##2)             \
  DEFINE(suffix##4, T, 4, T##4)             \
  DEFINE(suffix##8, T, 8, T##8)             \
  DEFINE(suffix##16, T, 16, T##16)
#define FOR_BLOCK_TYPES(DEFINE)         \
  FOR_BLOCK_WIDTHS(DEFINE, , uint)      \
  FOR_BLOCK_WIDTHS(DEFINE, _uc, uchar)  \
  FOR_BLOCK_WIDTHS(DEFINE, _us, ushort) \
  FOR_BLOCK_WIDTHS(DEFINE, _ui, uint)   \
  FOR_BLOCK_WIDTHS(DEFINE, _ul, ulong)
