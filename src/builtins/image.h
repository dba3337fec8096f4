// What the image functions share.
//
// No code here asks which format an image has. It works from the numbers in HeddleFormat, which are
// the same for all lanes, and which fold away where a variant fixes the format
// (compiler/lowering/images.h).
#pragma once

#include "library.h"
#include "protocol/image_abi.h"

typedef const __global struct HeddleImage* Image;

// The hundreds of overloads stay small by calling functions that are marked SHARED. In a kernel
// those are inlined like the rest.
#define SHARED static __attribute__((overloadable, noinline))

// A kind of image is its number of dimensions, plus LAYERED for an array.
#define LAYERED 4
#define DIMENSIONS(kind) ((kind) & 3)

// Each of these lists calls F(access and type, kind, integer coordinates, real coordinates).
#define FOR_COLOR_IMAGES(F, access)                    \
  F(access image1d_t, 1, int, float)                   \
  F(access image1d_array_t, 1 + LAYERED, int2, float2) \
  F(access image2d_t, 2, int2, float2)                 \
  F(access image2d_array_t, 2 + LAYERED, int4, float4) \
  F(access image3d_t, 3, int4, float4)
#define FOR_BUFFER_IMAGES(F, access) F(access image1d_buffer_t, 1, int, float)
#define FOR_DEPTH_IMAGES(F, access)          \
  F(access image2d_depth_t, 2, int2, float2) \
  F(access image2d_array_depth_t, 2 + LAYERED, int4, float4)
#define FOR_IMAGES(F, access) \
  FOR_COLOR_IMAGES(F, access) FOR_BUFFER_IMAGES(F, access) FOR_DEPTH_IMAGES(F, access)
#define FOR_ACCESSES(FOR, F) FOR(F, read_only) FOR(F, write_only) FOR(F, read_write)

#define DECLARE_CAST(Type, kind, Integers, Reals) \
  BUILTIN HEDDLE_PURE Image __heddle_cast_image(Type image);
FOR_ACCESSES(FOR_IMAGES, DECLARE_CAST)

#define DESCRIBE __heddle_cast_image

// A position is a column, a row and a slice. The layer of an array counts as its slice.
#define DEFINE_POSITIONS(T)                                   \
  HELPER T##3 position(T at, int kind) {                      \
    return (T##3)(at, 0, 0);                                  \
  }                                                           \
  HELPER T##3 position(T##2 at, int kind) {                   \
    return kind == 2 ? (T##3)(at, 0) : (T##3)(at.x, 0, at.y); \
  }                                                           \
  HELPER T##3 position(T##4 at, int kind) {                   \
    return at.xyz;                                            \
  }
DEFINE_POSITIONS(int)
DEFINE_POSITIONS(float)

HELPER bool hasAxis(int kind, int axis) {
  return axis < DIMENSIONS(kind) || (axis == 2 && kind > LAYERED);
}

HELPER bool isInside(Image image, int3 at, int kind) {
  const bool x = (uint)at.x < image->size[0];
  const bool y = (uint)at.y < image->size[1];
  const bool z = (uint)at.z < image->size[2];
  return x && (y || !hasAxis(kind, 1)) && (z || !hasAxis(kind, 2));
}

HELPER int limit(int value, int lowest, int highest) {
  return __builtin_elementwise_max(__builtin_elementwise_min(value, highest), lowest);
}

// A NaN becomes `lowest`.
HELPER float limit(float value, float lowest, float highest) {
  value = value > lowest ? value : lowest;
  return value < highest ? value : highest;
}

// Offsets are ints where that is enough, since twice as many fit in a vector.
#define ROW_OFFSET(Offset, image, at) \
  ((at).y * (Offset)(image)->rowPitch + (at).z * (Offset)(image)->slicePitch)

HELPER __global uchar* rowAt(Image image, int3 at) {
  const long offset = image->isWide ? ROW_OFFSET(long, image, at) : ROW_OFFSET(int, image, at);
  return (__global uchar*)image->pixels + offset;
}

// A word that may straddle pixels. Words of one pixel are aligned on a GPU, which needs that. On a
// CPU the application's memory may not be, which does no harm there.
typedef uint __attribute__((aligned(1))) LooseWord;
