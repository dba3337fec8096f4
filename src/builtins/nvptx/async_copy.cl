// Asynchronous copies. Each work-item moves a share at once, and waiting for an event is a barrier.
#include "nvptx.h"

#define DEFINE_COPIES(T)                                                                           \
  HELPER void copy(T* to, size_t toStride, const T* from, size_t fromStride, uint count) {         \
    for (uint index = localLinearId(); index < count; index += localLinearSize()) {                \
      to[index * toStride] = from[index * fromStride];                                             \
    }                                                                                              \
  }                                                                                                \
  BUILTIN event_t OWN(async_work_group_copy)(T * to, const T* from, size_t count, event_t event) { \
    copy(to, 1, from, 1, count);                                                                   \
    return event;                                                                                  \
  }                                                                                                \
  BUILTIN event_t OWN(async_work_group_strided_copy)(local T * to, const global T* from,           \
                                                     size_t count, size_t stride, event_t event) { \
    copy(to, 1, from, stride, count);                                                              \
    return event;                                                                                  \
  }                                                                                                \
  BUILTIN event_t OWN(async_work_group_strided_copy)(global T * to, const local T* from,           \
                                                     size_t count, size_t stride, event_t event) { \
    copy(to, stride, from, 1, count);                                                              \
    return event;                                                                                  \
  }

// A vector of three is copied with its padding.
#define DEFINE_FOR_THREE(T)                                                                        \
  BUILTIN event_t OWN(async_work_group_copy)(T##3 * to, const T##3 * from, size_t count,           \
                                             event_t event) {                                      \
    return OWN(async_work_group_copy)((T##4 *)to, (const T##4 *)from, count, event);               \
  }                                                                                                \
  BUILTIN event_t OWN(async_work_group_strided_copy)(local T##3 * to, const global T##3 * from,    \
                                                     size_t count, size_t stride, event_t event) { \
    copy((T##4 *)to, 1, (const T##4 *)from, stride, count);                                        \
    return event;                                                                                  \
  }                                                                                                \
  BUILTIN event_t OWN(async_work_group_strided_copy)(global T##3 * to, const local T##3 * from,    \
                                                     size_t count, size_t stride, event_t event) { \
    copy((T##4 *)to, stride, (const T##4 *)from, 1, count);                                        \
    return event;                                                                                  \
  }

#define DEFINE_FOR_WIDTHS(T) \
  DEFINE_COPIES(T)           \
  DEFINE_COPIES(T##2)        \
  DEFINE_COPIES(T##4)        \
  DEFINE_FOR_THREE(T)        \
  DEFINE_COPIES(T##8)        \
  DEFINE_COPIES(T##16)
FOR_UNSIGNED(DEFINE_FOR_WIDTHS)
FOR_FLOATING(DEFINE_FOR_WIDTHS)

BUILTIN event_t OWN(async_work_group_copy_3D3D)(void* to, size_t toOffset, const void* from,
                                                size_t fromOffset, size_t elementSize,
                                                size_t elements, size_t lines, size_t planes,
                                                size_t fromLine, size_t fromPlane, size_t toLine,
                                                size_t toPlane, event_t event) {
  for (size_t plane = 0; plane < planes; ++plane) {
    for (size_t line = 0; line < lines; ++line) {
      copy((uchar*)to + (toOffset + plane * toPlane + line * toLine) * elementSize, 1,
           (const uchar*)from + (fromOffset + plane * fromPlane + line * fromLine) * elementSize, 1,
           elements * elementSize);
    }
  }
  return event;
}

BUILTIN event_t OWN(async_work_group_copy_2D2D)(void* to, size_t toOffset, const void* from,
                                                size_t fromOffset, size_t elementSize,
                                                size_t elements, size_t lines, size_t fromLine,
                                                size_t toLine, event_t event) {
  return OWN(async_work_group_copy_3D3D)(to, toOffset, from, fromOffset, elementSize, elements,
                                         lines, 1, fromLine, 0, toLine, 0, event);
}
