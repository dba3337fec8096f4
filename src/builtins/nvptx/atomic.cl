// Atomics and fences with their real orders, which cost much here. Their scope is the device,
// unless the memory is local. The updates of OpenCL 1.x order nothing else.
#include "nvptx.h"

#define UNWRAP(...) __VA_ARGS__

#define DEFINE_FORMS(Result, name, parameters, body)                                               \
  BUILTIN Result OWN(name##_explicit)(UNWRAP parameters, memory_order order, memory_scope scope) { \
    body;                                                                                          \
  }                                                                                                \
  BUILTIN Result OWN(name##_explicit)(UNWRAP parameters, memory_order order) {                     \
    body;                                                                                          \
  }

#define DEFINE_UPDATE(name, T)                                         \
  DEFINE_FORMS(T, atomic_fetch_##name, (volatile atomic_##T * p, T x), \
               return __atomic_fetch_##name((T*)p, x, order))

#define DEFINE_EXCHANGE(name, T, Bits)                                                          \
  BUILTIN bool OWN(name##_explicit)(volatile atomic_##T * p, T * expected, T x,                 \
                                    memory_order success, memory_order failure,                 \
                                    memory_scope scope) {                                       \
    return __atomic_compare_exchange_n((Bits*)p, (Bits*)expected, as_##Bits(x), false, success, \
                                       failure);                                                \
  }                                                                                             \
  BUILTIN bool OWN(name##_explicit)(volatile atomic_##T * p, T * expected, T x,                 \
                                    memory_order success, memory_order failure) {               \
    return OWN(name##_explicit)(p, expected, x, success, failure, memory_scope_device);         \
  }

#define DEFINE_ARITHMETIC(T, Bits)                                                \
  DEFINE_FORMS(T, atomic_load, (volatile atomic_##T * p),                         \
               return as_##T(__atomic_load_n((Bits*)p, order)))                   \
  DEFINE_FORMS(void, atomic_store, (volatile atomic_##T * p, T x),                \
               __atomic_store_n((Bits*)p, as_##Bits(x), order))                   \
  DEFINE_FORMS(T, atomic_exchange, (volatile atomic_##T * p, T x),                \
               return as_##T(__atomic_exchange_n((Bits*)p, as_##Bits(x), order))) \
  DEFINE_EXCHANGE(atomic_compare_exchange_strong, T, Bits)                        \
  DEFINE_EXCHANGE(atomic_compare_exchange_weak, T, Bits)                          \
  DEFINE_UPDATE(min, T)                                                           \
  DEFINE_UPDATE(max, T)

#define DEFINE_SUMS(T) DEFINE_UPDATE(add, T) DEFINE_UPDATE(sub, T)

#define DEFINE_INTEGER(T)       \
  DEFINE_ARITHMETIC(u##T, u##T) \
  DEFINE_SUMS(u##T)             \
  DEFINE_UPDATE(and, u##T)      \
  DEFINE_UPDATE(or, u##T)       \
  DEFINE_UPDATE(xor, u##T)      \
  DEFINE_UPDATE(min, T)         \
  DEFINE_UPDATE(max, T)

DEFINE_INTEGER(int)
DEFINE_INTEGER(long)
DEFINE_ARITHMETIC(half, ushort)
DEFINE_ARITHMETIC(float, uint)
DEFINE_ARITHMETIC(double, ulong)
DEFINE_SUMS(half)
DEFINE_SUMS(double)

// The hardware's addition flushes denormals, which only shows if the term is tiny.
HELPER float addFloat(float* p, float x, memory_order order) {
  if (!(__builtin_fabsf(x) < 0x1p-100f)) return __atomic_fetch_add(p, x, order);
  uint old = __atomic_load_n((uint*)p, __ATOMIC_RELAXED);
  while (true) {
    const uint sum = as_uint(as_float(old) + x);
    if ((sum == old && order == memory_order_relaxed) ||
        __atomic_compare_exchange_n((uint*)p, &old, sum, false, order, __ATOMIC_RELAXED))
      return as_float(old);
  }
}

DEFINE_FORMS(float, atomic_fetch_add, (volatile atomic_float * p, float x),
             return addFloat((float*)p, x, order))
DEFINE_FORMS(float, atomic_fetch_sub, (volatile atomic_float * p, float x),
             return addFloat((float*)p, -x, order))

BUILTIN float OWN(atomic_fetch_add)(volatile atomic_float* p, float x) {
  return addFloat((float*)p, x, memory_order_seq_cst);
}

BUILTIN float OWN(atomic_fetch_sub)(volatile atomic_float* p, float x) {
  return OWN(atomic_fetch_add)(p, -x);
}

#define RELAXED_UPDATE(prefix, name, T)                       \
  BUILTIN T OWN(prefix##name)(volatile T * p, T x) {          \
    return __atomic_fetch_##name((T*)p, x, __ATOMIC_RELAXED); \
  }

// Programs take locks with cmpxchg, which therefore acquires. They release them with xchg, which
// keeps its common definition.
#define DEFINE_RELAXED(prefix, T)                                                \
  BUILTIN u##T OWN(prefix##cmpxchg)(volatile u##T * p, u##T expected, u##T x) {  \
    __atomic_compare_exchange_n((u##T*)p, &expected, x, false, __ATOMIC_ACQUIRE, \
                                __ATOMIC_ACQUIRE);                               \
    return expected;                                                             \
  }                                                                              \
  RELAXED_UPDATE(prefix, add, u##T)                                              \
  RELAXED_UPDATE(prefix, sub, u##T)                                              \
  RELAXED_UPDATE(prefix, and, u##T)                                              \
  RELAXED_UPDATE(prefix, or, u##T)                                               \
  RELAXED_UPDATE(prefix, xor, u##T)                                              \
  RELAXED_UPDATE(prefix, min, u##T)                                              \
  RELAXED_UPDATE(prefix, max, u##T)                                              \
  RELAXED_UPDATE(prefix, min, T)                                                 \
  RELAXED_UPDATE(prefix, max, T)                                                 \
  BUILTIN u##T OWN(prefix##inc)(volatile u##T * p) {                             \
    return OWN(prefix##add)(p, (u##T)1);                                         \
  }                                                                              \
  BUILTIN u##T OWN(prefix##dec)(volatile u##T * p) {                             \
    return OWN(prefix##add)(p, (u##T) - 1);                                      \
  }

DEFINE_RELAXED(atomic_, int)
DEFINE_RELAXED(atomic_, long)
DEFINE_RELAXED(atom_, int)
DEFINE_RELAXED(atom_, long)

BUILTIN void OWN(atomic_work_item_fence)(cl_mem_fence_flags flags, memory_order order,
                                         memory_scope scope) {
  __atomic_thread_fence(order);
}

// Programs count on a fence for global memory to reach other groups.
#define DEFINE_FENCE(name)                                                         \
  BUILTIN void OWN(name)(cl_mem_fence_flags flags) {                               \
    OWN(atomic_work_item_fence)(flags, memory_order_acq_rel, memory_scope_device); \
  }
DEFINE_FENCE(mem_fence)
DEFINE_FENCE(read_mem_fence)
DEFINE_FENCE(write_mem_fence)
