// Device-side enqueue. The library keeps the queues and the events, and these functions ask it.
// `block` is not an address: lowering/hidden_kernels.cpp has put a number in its place.
#include "library.h"
#include "protocol/host_services.h"

typedef struct HeddleRange Range;

ulong __heddle_cast_from_event(clk_event_t event);
ulong __heddle_cast_from_queue(queue_t queue);
clk_event_t __heddle_cast_into_event(ulong bits);
queue_t __heddle_cast_into_queue(ulong bits);

HELPER int submit(struct HeddleEnqueue request) {
  return __heddle_host_call(kHeddleEnqueue, (ulong)&request, 0, 0, 0);
}

int __enqueue_kernel_events_varargs(ulong queue, uint flags, const __private Range* range,
                                    uint waitCount, const void* waitList, void* resultEvent,
                                    ulong block, const void* literal, uint localCount,
                                    const __private size_t* localSizes) {
  return submit((struct HeddleEnqueue){
      .queue = queue,
      .waitList = (ulong)waitList,
      .resultEvent = (ulong)resultEvent,
      .range = (ulong)range,
      .literal = (ulong)literal,
      .localSizes = localCount == 0 ? 0 : (ulong)localSizes,
      .block = block,
      .flags = flags,
      .waitCount = waitCount,
      .localCount = localCount,
  });
}

int __enqueue_kernel_basic_events(ulong queue, uint flags, const __private Range* range,
                                  uint waitCount, const void* waitList, void* resultEvent,
                                  ulong block, const void* literal) {
  return __enqueue_kernel_events_varargs(queue, flags, range, waitCount, waitList, resultEvent,
                                         block, literal, 0, 0);
}

int __enqueue_kernel_varargs(ulong queue, uint flags, const __private Range* range, ulong block,
                             const void* literal, uint localCount,
                             const __private size_t* localSizes) {
  return __enqueue_kernel_events_varargs(queue, flags, range, 0, NULL, NULL, block, literal,
                                         localCount, localSizes);
}

int __enqueue_kernel_basic(ulong queue, uint flags, const __private Range* range, ulong block,
                           const void* literal) {
  return __enqueue_kernel_varargs(queue, flags, range, block, literal, 0, 0);
}

BUILTIN int enqueue_marker(queue_t queue, uint waitCount, const clk_event_t* waitList,
                           clk_event_t* resultEvent) {
  return submit((struct HeddleEnqueue){
      .queue = __heddle_cast_from_queue(queue),
      .waitList = (ulong)waitList,
      .resultEvent = (ulong)resultEvent,
      .waitCount = waitCount,
  });
}

BUILTIN queue_t get_default_queue(void) {
  return __heddle_cast_into_queue(__heddle_host_call(kHeddleDefaultQueue, 0, 0, 0, 0));
}

uint __get_kernel_work_group_size_impl(ulong block, const void* literal) {
  return __heddle_host_call(kHeddleBlockQuery, block, kHeddleMaxGroupSize, 0, 0);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(ulong block, const void* literal) {
  return __heddle_host_call(kHeddleBlockQuery, block, kHeddlePreferredGroupMultiple, 0, 0);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(const __private Range* range, ulong block,
                                                      const void* literal) {
  return __heddle_host_call(kHeddleBlockQuery, block, kHeddleMaxSubGroupSize, (ulong)range, 0);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(const __private Range* range, ulong block,
                                                   const void* literal) {
  return __heddle_host_call(kHeddleBlockQuery, block, kHeddleSubGroupCount, (ulong)range, 0);
}

HELPER ulong callWithEvent(uint service, clk_event_t event, ulong argument) {
  return __heddle_host_call(service, __heddle_cast_from_event(event), argument, 0, 0);
}

BUILTIN clk_event_t create_user_event(void) {
  return __heddle_cast_into_event(__heddle_host_call(kHeddleCreateUserEvent, 0, 0, 0, 0));
}

BUILTIN void set_user_event_status(clk_event_t event, int status) {
  callWithEvent(kHeddleSetEventStatus, event, status);
}

BUILTIN void retain_event(clk_event_t event) {
  callWithEvent(kHeddleRetainEvent, event, 0);
}

BUILTIN void release_event(clk_event_t event) {
  callWithEvent(kHeddleReleaseEvent, event, 0);
}

BUILTIN bool is_valid_event(clk_event_t event) {
  return callWithEvent(kHeddleIsValidEvent, event, 0) != 0;
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name,
                                          __global void* durations) {
  if (name == CLK_PROFILING_COMMAND_EXEC_TIME) {
    callWithEvent(kHeddleCaptureTimes, event, (ulong)durations);
  }
}

BUILTIN ndrange_t ndrange_1D(size_t offset, size_t globalSize, size_t localSize) {
  return (ndrange_t){1, {offset}, {globalSize}, {localSize}};
}

BUILTIN ndrange_t ndrange_1D(size_t globalSize, size_t localSize) {
  return (ndrange_t){1, {0}, {globalSize}, {localSize}};
}

BUILTIN ndrange_t ndrange_1D(size_t globalSize) {
  return (ndrange_t){1, {0}, {globalSize}, {0}};
}

#define SIZES_2(sizes) {sizes[0], sizes[1]}
#define SIZES_3(sizes) {sizes[0], sizes[1], sizes[2]}

#define DEFINE_RANGES(N)                                                                   \
  BUILTIN ndrange_t ndrange_##N##D(const size_t* offset, const size_t* globalSize,         \
                                   const size_t* localSize) {                              \
    return (ndrange_t){N, SIZES_##N(offset), SIZES_##N(globalSize), SIZES_##N(localSize)}; \
  }                                                                                        \
  BUILTIN ndrange_t ndrange_##N##D(const size_t* globalSize, const size_t* localSize) {    \
    return (ndrange_t){N, {0}, SIZES_##N(globalSize), SIZES_##N(localSize)};               \
  }                                                                                        \
  BUILTIN ndrange_t ndrange_##N##D(const size_t* globalSize) {                             \
    return (ndrange_t){N, {0}, SIZES_##N(globalSize), {0}};                                \
  }

DEFINE_RANGES(2)
DEFINE_RANGES(3)
