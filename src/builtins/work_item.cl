// Ids and sizes, barriers, fences and address spaces.
#include "library.h"

// The primitives need a constant dimension, but a program may pass a variable.
#define BY_DIMENSION(name, primitive, beyond)                                       \
  BUILTIN size_t name(uint dimension) {                                             \
    const size_t x = primitive(0);                                                  \
    const size_t y = primitive(1);                                                  \
    const size_t z = primitive(2);                                                  \
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : (beyond); \
  }

BY_DIMENSION(get_global_id, __heddle_global_id, 0)
BY_DIMENSION(get_global_size, __heddle_global_size, 1)
BY_DIMENSION(get_global_offset, __heddle_global_offset, 0)
BY_DIMENSION(get_group_id, __heddle_group_id, 0)
BY_DIMENSION(get_num_groups, __heddle_group_count, 1)
BY_DIMENSION(get_local_id, __heddle_local_id, 0)
BY_DIMENSION(get_local_size, __heddle_local_size, 1)
BY_DIMENSION(get_enqueued_local_size, __heddle_enqueued_local_size, 1)

BUILTIN uint get_work_dim(void) {
  return __heddle_dimensions();
}

BUILTIN size_t get_local_linear_id(void) {
  return localLinearId();
}

BUILTIN size_t get_global_linear_id(void) {
  const size_t x = __heddle_global_id(0) - __heddle_global_offset(0);
  const size_t y = __heddle_global_id(1) - __heddle_global_offset(1);
  const size_t z = __heddle_global_id(2) - __heddle_global_offset(2);
  return x + __heddle_global_size(0) * (y + __heddle_global_size(1) * z);
}

BUILTIN void barrier(cl_mem_fence_flags flags) {
  __heddle_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) {
  __heddle_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_devices) {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
  __heddle_barrier();
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags) {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

BUILTIN void write_mem_fence(cl_mem_fence_flags flags) {
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

// Only another thread can see a store and a later load reordered, and a whole group runs on one.
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
  const bool acrossThreads = scope == memory_scope_device || scope == memory_scope_all_devices;
  if (order == memory_order_seq_cst && acrossThreads) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  } else if (order != memory_order_relaxed) {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
}

enum AddressSpace { kPrivate = 0, kGlobal = 1, kLocal = 3 };

HELPER bool isIn(const void* pointer, enum AddressSpace space) {
  return __heddle_address_space((ulong)pointer) == space;
}

global void* __to_global(void* pointer) {
  return (global void*)(isIn(pointer, kGlobal) ? pointer : NULL);
}

local void* __to_local(void* pointer) {
  return (local void*)(isIn(pointer, kLocal) ? pointer : NULL);
}

private
void* __to_private(void* pointer) {
  return (private void*)(isIn(pointer, kPrivate) ? pointer : NULL);
}

BUILTIN cl_mem_fence_flags get_fence(const void* pointer) {
  return isIn(pointer, kLocal) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

// A sampler is represented by its flags.
ulong __translate_sampler_initializer(uint flags) {
  return flags;
}
