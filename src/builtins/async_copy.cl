// Asynchronous copies, with cl_khr_extended_async_copies. The group's last work-item makes the
// whole copy at once, so an event carries no state, and waiting for one is a barrier.
#include "library.h"

typedef struct {
  size_t line;
  size_t plane;
} Pitch;

HELPER void copy(char* to, Pitch toPitch, const char* from, Pitch fromPitch, size_t lineSize,
                 size_t lines, size_t planes) {
  synchronizeLanes();
  if (localLinearId() != localLinearSize() - 1) return;

  for (size_t plane = 0; plane < planes; ++plane) {
#pragma nounroll
    for (size_t line = 0; line < lines; ++line) {
      __builtin_memcpy(to + plane * toPitch.plane + line * toPitch.line,
                       from + plane * fromPitch.plane + line * fromPitch.line, lineSize);
    }
  }
}

HELPER void copyLines(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t lineSize,
                      size_t lines) {
  copy(to, (Pitch){toPitch}, from, (Pitch){fromPitch}, lineSize, lines, 1);
}

#define DEFINE_COPIES(T)                                                                         \
  BUILTIN event_t async_work_group_copy(T* to, const T* from, size_t count, event_t event) {     \
    copyLines(to, 0, from, 0, count * sizeof(T), 1);                                             \
    return event;                                                                                \
  }                                                                                              \
  BUILTIN event_t async_work_group_strided_copy(local T* to, const global T* from, size_t count, \
                                                size_t stride, event_t event) {                  \
    copyLines(to, sizeof(T), from, stride * sizeof(T), sizeof(T), count);                        \
    return event;                                                                                \
  }                                                                                              \
  BUILTIN event_t async_work_group_strided_copy(global T* to, const local T* from, size_t count, \
                                                size_t stride, event_t event) {                  \
    copyLines(to, stride * sizeof(T), from, sizeof(T), sizeof(T), count);                        \
    return event;                                                                                \
  }

#define DEFINE_FOR_WIDTHS(T) \
  DEFINE_COPIES(T)           \
  DEFINE_COPIES(T##2)        \
  DEFINE_COPIES(T##3)        \
  DEFINE_COPIES(T##4)        \
  DEFINE_COPIES(T##8)        \
  DEFINE_COPIES(T##16)
FOR_UNSIGNED(DEFINE_FOR_WIDTHS)
FOR_FLOATING(DEFINE_FOR_WIDTHS)

BUILTIN event_t async_work_group_copy_3D3D(void* to, size_t toOffset, const void* from,
                                           size_t fromOffset, size_t elementSize, size_t elements,
                                           size_t lines, size_t planes, size_t fromLine,
                                           size_t fromPlane, size_t toLine, size_t toPlane,
                                           event_t event) {
  copy((char*)to + toOffset * elementSize, (Pitch){toLine * elementSize, toPlane * elementSize},
       (const char*)from + fromOffset * elementSize,
       (Pitch){fromLine * elementSize, fromPlane * elementSize}, elements * elementSize, lines,
       planes);
  return event;
}

BUILTIN event_t async_work_group_copy_2D2D(void* to, size_t toOffset, const void* from,
                                           size_t fromOffset, size_t elementSize, size_t elements,
                                           size_t lines, size_t fromLine, size_t toLine,
                                           event_t event) {
  return async_work_group_copy_3D3D(to, toOffset, from, fromOffset, elementSize, elements, lines, 1,
                                    fromLine, 0, toLine, 0, event);
}

BUILTIN void wait_group_events(int count, void* events) {
  __heddle_barrier();
}

// The processor's own prefetcher does better than one hint for each lane would.
BUILTIN void prefetch(const global void* pointer, size_t count) {}
