// The block reads and writes of cl_intel_subgroups on images. The x coordinate counts bytes, the
// lanes lie side by side, and each component is one row further down. Reads clamp to the edge.
#include "image.h"

HELPER int rowSize(Image image) {
  return image->size[0] * image->format.pixelSize;
}

#define DEFINE_ELEMENTS(T)                                                                  \
  typedef T __attribute__((aligned(1))) Loose_##T;                                          \
  SHARED T readElement_##T(Image image, int2 at) {                                          \
    const int last = rowSize(image) - (int)sizeof(T);                                       \
    if (last < 0) return 0;                                                                 \
    const int3 row = (int3)(0, limit(at.y, 0, image->size[1] - 1), 0);                      \
    const int byte = at.x + __heddle_lane_id() * (int)sizeof(T);                            \
    return *(const __global Loose_##T*)(rowAt(image, row) + limit(byte, 0, last));          \
  }                                                                                         \
  SHARED void writeElement(Image image, int2 at, T value) {                                 \
    const int byte = at.x + __heddle_lane_id() * (int)sizeof(T);                            \
    if (byte < 0 || byte > rowSize(image) - (int)sizeof(T) || (uint)at.y >= image->size[1]) \
      return;                                                                               \
    *(__global Loose_##T*)(rowAt(image, (int3)(0, at.y, 0)) + byte) = value;                \
  }
FOR_UNSIGNED(DEFINE_ELEMENTS)

#define DEFINE_READ(access, suffix, T, count, V)                                      \
  BUILTIN V intel_sub_group_block_read##suffix(access image2d_t image, int2 at) {     \
    V result;                                                                         \
    _Pragma("unroll") for (int i = 0; i < count; ++i) {                               \
      ((private T*)&result)[i] = readElement_##T(DESCRIBE(image), at + (int2)(0, i)); \
    }                                                                                 \
    return result;                                                                    \
  }

#define DEFINE_WRITE(access, suffix, T, count, V)                                             \
  BUILTIN void intel_sub_group_block_write##suffix(access image2d_t image, int2 at, V data) { \
    _Pragma("unroll") for (int i = 0; i < count; ++i) {                                       \
      writeElement(DESCRIBE(image), at + (int2)(0, i), ((private T*)&data)[i]);               \
    }                                                                                         \
  }

#define DEFINE_BLOCK(...)               \
  DEFINE_READ(read_only, __VA_ARGS__)   \
  DEFINE_READ(read_write, __VA_ARGS__)  \
  DEFINE_WRITE(write_only, __VA_ARGS__) \
  DEFINE_WRITE(read_write, __VA_ARGS__)

FOR_BLOCK_TYPES(DEFINE_BLOCK)
