// Extension functions that Clang does not know. There are hundreds and few programs call one, so
// they are parsed only in a second attempt, after the first has met such a name.
#ifdef __HEDDLE_RARE_BUILTINS

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __DECLARE __attribute__((__overloadable__, __convergent__))
#define __FOR_WIDTHS(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)

// cl_khr_work_group_uniform_arithmetic and cl_intel_subgroups_{char,short}
#define __FAMILY(prefix, name, T)                \
  __DECLARE T prefix##_reduce_##name(T);         \
  __DECLARE T prefix##_scan_inclusive_##name(T); \
  __DECLARE T prefix##_scan_exclusive_##name(T);

#define __WORK_GROUP_INTEGER(T) \
  __FAMILY(work_group, mul, T)  \
  __FAMILY(work_group, and, T)  \
  __FAMILY(work_group, or, T)   \
  __FAMILY(work_group, xor, T)

__WORK_GROUP_INTEGER(int)
__WORK_GROUP_INTEGER(uint)
__WORK_GROUP_INTEGER(long)
__WORK_GROUP_INTEGER(ulong)
__FAMILY(work_group, mul, half)
__FAMILY(work_group, mul, float)
__FAMILY(work_group, mul, double)
__FAMILY(work_group, logical_and, int)
__FAMILY(work_group, logical_or, int)
__FAMILY(work_group, logical_xor, int)

#define __BROADCAST(T) __DECLARE T intel_sub_group_broadcast(T, uint);
#define __NARROW(T)                 \
  __FOR_WIDTHS(__BROADCAST, T)      \
  __FAMILY(intel_sub_group, add, T) \
  __FAMILY(intel_sub_group, min, T) \
  __FAMILY(intel_sub_group, max, T)

__NARROW(char)
__NARROW(uchar)
__NARROW(short)
__NARROW(ushort)

// cl_intel_subgroups
#define __SHUFFLES(T)                                   \
  __DECLARE T intel_sub_group_shuffle(T, uint);         \
  __DECLARE T intel_sub_group_shuffle_xor(T, uint);     \
  __DECLARE T intel_sub_group_shuffle_down(T, T, uint); \
  __DECLARE T intel_sub_group_shuffle_up(T, T, uint);

__FOR_WIDTHS(__SHUFFLES, char)
__FOR_WIDTHS(__SHUFFLES, uchar)
__FOR_WIDTHS(__SHUFFLES, short)
__FOR_WIDTHS(__SHUFFLES, ushort)
__FOR_WIDTHS(__SHUFFLES, int)
__FOR_WIDTHS(__SHUFFLES, uint)
__FOR_WIDTHS(__SHUFFLES, long)
__FOR_WIDTHS(__SHUFFLES, ulong)
__FOR_WIDTHS(__SHUFFLES, half)
__FOR_WIDTHS(__SHUFFLES, float)
__FOR_WIDTHS(__SHUFFLES, double)

#define __IMAGE_BLOCK(suffix, V, reading, writing)                         \
  __DECLARE V intel_sub_group_block_read##suffix(reading image2d_t, int2); \
  __DECLARE void intel_sub_group_block_write##suffix(writing image2d_t, int2, V);

#if defined(__opencl_c_read_write_images)
#define __IMAGE_BLOCKS(suffix, V)                     \
  __IMAGE_BLOCK(suffix, V, __read_only, __write_only) \
  __IMAGE_BLOCK(suffix, V, __read_write, __read_write)
#elif defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ < CL_VERSION_2_0
#define __IMAGE_BLOCKS(suffix, V) __IMAGE_BLOCK(suffix, V, __read_only, __write_only)
#else
#define __IMAGE_BLOCKS(suffix, V)
#endif

#define __BLOCK(suffix, T, V)                                         \
  __DECLARE V intel_sub_group_block_read##suffix(const __global T*);  \
  __DECLARE V intel_sub_group_block_read##suffix(const __local T*);   \
  __DECLARE void intel_sub_group_block_write##suffix(__global T*, V); \
  __DECLARE void intel_sub_group_block_write##suffix(__local T*, V);  \
  __IMAGE_BLOCKS(suffix, V)

#define __BLOCKS(suffix, T)   \
  __BLOCK(suffix, T, T)       \
  __BLOCK(suffix##2, T, T##2) \
  __BLOCK(suffix##4, T, T##4) \
  __BLOCK(suffix##8, T, T##8) \
  __BLOCK(suffix##16, T, T##16)

__BLOCKS(, uint)
__BLOCKS(_uc, uchar)
__BLOCKS(_us, ushort)
__BLOCKS(_ui, uint)
__BLOCKS(_ul, ulong)

// cl_intel_bfloat16_conversions
#define __BFLOAT16(N)                                                     \
  __DECLARE ushort##N intel_convert_bfloat16##N##_as_ushort##N(float##N); \
  __DECLARE float##N intel_convert_as_bfloat16##N##_float##N(ushort##N);

__BFLOAT16()
__BFLOAT16(2)
__BFLOAT16(3)
__BFLOAT16(4)
__BFLOAT16(8)
__BFLOAT16(16)

// cl_khr_extended_async_copies
#define __COPIES(to, from)                                                                         \
  __DECLARE event_t async_work_group_copy_2D2D(to void*, size_t, const from void*, size_t, size_t, \
                                               size_t, size_t, size_t, size_t, event_t);           \
  __DECLARE event_t async_work_group_copy_3D3D(to void*, size_t, const from void*, size_t, size_t, \
                                               size_t, size_t, size_t, size_t, size_t, size_t,     \
                                               size_t, event_t);

__COPIES(__local, __global)
__COPIES(__global, __local)

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
