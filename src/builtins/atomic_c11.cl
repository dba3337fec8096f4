// The atomics of C11, with cl_ext_float_atomics. Every scope is served by the widest. `volatile` is
// cast away because it would keep the address space from being inferred.
#include "library.h"

#define UNWRAP(...) __VA_ARGS__

// Defines the three overloads of an operation. `body` sees the memory order as `order`.
#define DEFINE_FORMS(Result, name, parameters, body)                                          \
  BUILTIN Result name##_explicit(UNWRAP parameters, memory_order order, memory_scope scope) { \
    body;                                                                                     \
  }                                                                                           \
  BUILTIN Result name##_explicit(UNWRAP parameters, memory_order order) {                     \
    body;                                                                                     \
  }                                                                                           \
  BUILTIN Result name(UNWRAP parameters) {                                                    \
    const memory_order order = memory_order_seq_cst;                                          \
    body;                                                                                     \
  }

#define DEFINE_UPDATE(name, T)                                         \
  DEFINE_FORMS(T, atomic_fetch_##name, (volatile atomic_##T * p, T x), \
               return __atomic_fetch_##name((T*)p, x, order))

// Clang would make an access relaxed if its order is one that it cannot have.
#define OR_ELSE(order, usual) \
  (order == memory_order_relaxed || order == memory_order_seq_cst ? order : memory_order_##usual)

#define DEFINE_ACCESS(T, Bits)                                                    \
  BUILTIN void atomic_init(volatile atomic_##T* p, T x) {                         \
    *(T*)p = x;                                                                   \
  }                                                                               \
  DEFINE_FORMS(T, atomic_load, (volatile atomic_##T * p),                         \
               return as_##T(__atomic_load_n((Bits*)p, OR_ELSE(order, acquire)))) \
  DEFINE_FORMS(void, atomic_store, (volatile atomic_##T * p, T x),                \
               __atomic_store_n((Bits*)p, as_##Bits(x), OR_ELSE(order, release))) \
  DEFINE_FORMS(T, atomic_exchange, (volatile atomic_##T * p, T x),                \
               return as_##T(__atomic_exchange_n((Bits*)p, as_##Bits(x), order)))

// The strongest order costs nothing more than the instruction itself.
#define DEFINE_COMPARE_EXCHANGE(name, T, Bits)                                                 \
  BUILTIN bool name(volatile atomic_##T* p, T* expected, T x) {                                \
    const Bits wanted = as_##Bits(*expected);                                                  \
    const Bits found = __sync_val_compare_and_swap((Bits*)p, wanted, as_##Bits(x));            \
    if (found != wanted) *expected = as_##T(found);                                            \
    return found == wanted;                                                                    \
  }                                                                                            \
  BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T x, memory_order success, \
                               memory_order failure) {                                         \
    return name(p, expected, x);                                                               \
  }                                                                                            \
  BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T x, memory_order success, \
                               memory_order failure, memory_scope scope) {                     \
    return name(p, expected, x);                                                               \
  }

#define DEFINE_ARITHMETIC(T, Bits)                                 \
  DEFINE_ACCESS(T, Bits)                                           \
  DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, Bits) \
  DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, Bits)   \
  DEFINE_UPDATE(add, T)                                            \
  DEFINE_UPDATE(sub, T)                                            \
  DEFINE_UPDATE(min, T)                                            \
  DEFINE_UPDATE(max, T)

#define DEFINE_INTEGER(T)       \
  DEFINE_ARITHMETIC(u##T, u##T) \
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

DEFINE_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * p),
             return __atomic_exchange_n((int*)p, 1, order) != 0)
DEFINE_FORMS(void, atomic_flag_clear, (volatile atomic_flag * p),
             __atomic_store_n((int*)p, 0, OR_ELSE(order, release)))
