// Writing images. A write outside the image is dropped.
#include "image.h"

// Puts the components in the order in which a pixel stores them.
HELPER uint4 arrange(Image image, uint4 color) {
  uint4 channels;
#pragma unroll
  for (int channel = 0; channel < 4; ++channel) {
    const int source = image->format.sources[channel];
    // Select by the bits of the index, since comparisons would become a switch.
    const uint2 pair = source & 2 ? color.hi : color.lo;
    channels[channel] = source & 1 ? pair.y : pair.x;
  }
  return channels;
}

// Each size has its own store, so that the stride from lane to lane is a constant.
SHARED void writeChannels(Image image, int3 at, int kind, uint4 color) {
  if (!isInside(image, at, kind)) return;

  const int bits = image->format.channelBits;
  const uint4 channels = arrange(image, color) & ~0U >> (32 - bits);
  const uint2 pairs = channels.even | channels.odd << bits;
  const uint first = bits == 32 ? channels.x : bits == 16 ? pairs.x : pairs.x | pairs.y << 16;

  __global uchar* row = rowAt(image, at);
  __global uint* words = (__global uint*)row;
  const long x = at.x;
  const int pixelSize = image->format.pixelSize;
  if (pixelSize == 1) {
    row[x] = first;
  } else if (pixelSize == 2) {
    ((__global ushort*)row)[x] = first;
  } else if (pixelSize == 4) {
    words[x] = first;
  } else if (pixelSize == 8) {
    words[2 * x] = first;
    words[2 * x + 1] = bits == 32 ? channels.y : pairs.y;
  } else {
#pragma unroll
    for (int channel = 0; channel < 4; ++channel) {
      words[4 * x + channel] = channels[channel];
    }
  }
}

SHARED void writeColor(Image image, int3 at, int kind, float4 color) {
  const int encoding = image->format.encoding;
  uint4 channels = as_uint4(color);

  if (RARELY(encoding == kHeddleHalf)) {
    channels = __builtin_convertvector(as_ushort4(__builtin_convertvector(color, half4)), uint4);
  } else if (encoding != kHeddleFloat) {
    const float highest = (ushort)image->format.highest;
    const float lowest = image->format.isSigned ? -highest - 1 : 0;
#pragma unroll
    for (int component = 0; component < 4; ++component) {
      const float scaled = color[component] * highest;
      const float number = image->format.isSigned && scaled != scaled ? 0 : scaled;
      channels[component] = (int)__builtin_rintf(limit(number, lowest, highest));
    }
  }
  writeChannels(image, at, kind, channels);
}

// The format decides the signedness, since SPIR-V does not always say it.
SHARED void writeColor(Image image, int3 at, int kind, uint4 color) {
  const uint highest = image->format.highest;
#pragma unroll
  for (int component = 0; component < 4; ++component) {
    color[component] = image->format.isSigned
                           ? limit((int)color[component], (int)~highest, (int)highest)
                           : __builtin_elementwise_min(color[component], highest);
  }
  writeChannels(image, at, kind, color);
}

#define DEFINE_WRITE(name, Type, kind, Integers, Color, converted)    \
  BUILTIN void name(Type image, Integers at, Color color) {           \
    writeColor(DESCRIBE(image), position(at, kind), kind, converted); \
  }

#define DEFINE_COLOR_WRITES(Type, kind, Integers, Reals)                                          \
  DEFINE_WRITE(write_imagef, Type, kind, Integers, float4, color)                                 \
  DEFINE_WRITE(write_imageh, Type, kind, Integers, half4, __builtin_convertvector(color, float4)) \
  DEFINE_WRITE(write_imagei, Type, kind, Integers, int4, as_uint4(color))                         \
  DEFINE_WRITE(write_imageui, Type, kind, Integers, uint4, color)

#define DEFINE_DEPTH_WRITES(Type, kind, Integers, Reals) \
  DEFINE_WRITE(write_imagef, Type, kind, Integers, float, (float4)(color))

#define DEFINE_WRITES(access)                    \
  FOR_COLOR_IMAGES(DEFINE_COLOR_WRITES, access)  \
  FOR_BUFFER_IMAGES(DEFINE_COLOR_WRITES, access) \
  FOR_DEPTH_IMAGES(DEFINE_DEPTH_WRITES, access)
DEFINE_WRITES(write_only)
DEFINE_WRITES(read_write)
