// The atomics of OpenCL 1.x. `volatile` is cast away because it would keep the address space from
// being inferred.
#include "library.h"

#define DEFINE_LEGACY_UPDATE(prefix, name, T)                 \
  BUILTIN T prefix##name(volatile T* p, T x) {                \
    return __atomic_fetch_##name((T*)p, x, __ATOMIC_SEQ_CST); \
  }

#define DEFINE_LEGACY(prefix, T)                                          \
  DEFINE_LEGACY_UPDATE(prefix, add, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, sub, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, and, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, or, u##T)                                  \
  DEFINE_LEGACY_UPDATE(prefix, xor, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, min, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, max, u##T)                                 \
  DEFINE_LEGACY_UPDATE(prefix, min, T)                                    \
  DEFINE_LEGACY_UPDATE(prefix, max, T)                                    \
  BUILTIN u##T prefix##inc(volatile u##T* p) {                            \
    return prefix##add(p, (u##T)1);                                       \
  }                                                                       \
  BUILTIN u##T prefix##dec(volatile u##T* p) {                            \
    return prefix##sub(p, (u##T)1);                                       \
  }                                                                       \
  BUILTIN u##T prefix##xchg(volatile u##T* p, u##T x) {                   \
    return __atomic_exchange_n((u##T*)p, x, __ATOMIC_SEQ_CST);            \
  }                                                                       \
  BUILTIN u##T prefix##cmpxchg(volatile u##T* p, u##T expected, u##T x) { \
    return __sync_val_compare_and_swap((u##T*)p, expected, x);            \
  }

DEFINE_LEGACY(atomic_, int)
DEFINE_LEGACY(atomic_, long)
DEFINE_LEGACY(atom_, int)
DEFINE_LEGACY(atom_, long)

BUILTIN float atomic_xchg(volatile float* p, float x) {
  return as_float(atomic_xchg((volatile uint*)p, as_uint(x)));
}

BUILTIN float atom_xchg(volatile float* p, float x) {
  return atomic_xchg(p, x);
}
