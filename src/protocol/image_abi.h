// What an image argument points to. The built-in library includes this too, so it keeps to what C++
// and OpenCL C have in common.
#pragma once

#include "protocol/abi_types.h"

enum HeddleEncoding {
  kHeddleInteger,
  kHeddleNormalized,
  kHeddleFloat,
  kHeddleHalf,
  kHeddleSrgb,  // The alpha channel is normalized.
};

enum { kHeddleAbsent = -1 };

// A format as numbers, so that one short piece of kernel code serves all formats.
struct HeddleFormat {
  // These are the fields of cl_image_format. They determine all the others.
  uint32_t order;
  uint32_t dataType;

  int32_t pixelSize;
  int32_t channelBits;
  int32_t encoding;
  int32_t isSigned;
  // The greatest integer that a channel holds, and the factor that normalizes it to 1.
  uint32_t highest;
  float scale;
  // The byte in a pixel at which red, green, blue and alpha start, or kHeddleAbsent.
  int32_t offsets[4];
  // Which of those four each channel of a pixel stores.
  int32_t sources[4];
};

// An image's description never changes. Kernels see a layer of an array as a slice, and a missing
// dimension as size 1.
struct HeddleImage {
  struct HeddleFormat format;

  // Only the compiler sets this, in code that is specialized for one format.
  int32_t hasFixedFormat;
  // An offset into the image may be too large for an int. The compiler knows this field too.
  int32_t isWide;

  int32_t size[3];
  int64_t rowPitch;
  int64_t slicePitch;
  uint64_t pixels;
  // The greatest offset from which four bytes can be read.
  int64_t lastWord;
  // The address of 256 floats, which give the linear value of each sRGB code.
  uint64_t srgbTable;
};

// A sampler is the sum of these, which are the values of OpenCL C's CLK_ constants.
enum HeddleSampler {
  kHeddleNormalizedCoordinates = 1,
  kHeddleAddressNone = 0,
  kHeddleClampToEdge = 2,
  kHeddleClampToBorder = 4,
  kHeddleRepeat = 6,
  kHeddleMirroredRepeat = 8,
  kHeddleAddressBits = 14,
  kHeddleNearest = 16,
  kHeddleLinear = 32,
};
