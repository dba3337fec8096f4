// Reading and sampling images. Whatever the sampler and the coordinates, no read leaves the image.
#include "image.h"

HEDDLE_PURE ulong __heddle_cast_sampler(sampler_t sampler);

// The word that a channel is in, shifted so that the channel starts at its lowest bit.
//
// For a fixed format the channels of a pixel share loads, which neighbouring lanes can join. Else
// each channel is one gather of words, as processors gather nothing smaller; a kernel that ignores
// a channel does not pay for it.
#define DEFINE_LOAD(Offset)                                                                     \
  HELPER uint loadChannel(Image image, Offset row, int column, int offset) {                    \
    const __global uchar* pixels = (const __global uchar*)image->pixels;                        \
    const int pixelSize = image->format.pixelSize;                                              \
    const Offset pixel = row + column * pixelSize;                                              \
    if (!image->hasFixedFormat) {                                                               \
      const Offset start = __builtin_elementwise_min(pixel + offset, (Offset)image->lastWord);  \
      return *(const __global LooseWord*)(pixels + start) >> 8 * (int)(pixel + offset - start); \
    }                                                                                           \
                                                                                                \
    if (pixelSize == 1) return pixels[pixel];                                                   \
    if (pixelSize == 2) return *(const __global ushort*)(pixels + pixel) >> 8 * offset;         \
    return *(const __global uint*)(pixels + pixel + (offset & ~3)) >> 8 * (offset & 3);         \
  }
DEFINE_LOAD(int)
DEFINE_LOAD(long)

SHARED int readChannel(Image image, int3 at, int component) {
  const int offset = __builtin_elementwise_max(image->format.offsets[component], 0);
  const uint word = image->isWide ? loadChannel(image, ROW_OFFSET(long, image, at), at.x, offset)
                                  : loadChannel(image, ROW_OFFSET(int, image, at), at.x, offset);

  const int spareBits = 32 - image->format.channelBits;
  const int extended = (int)(word << spareBits) >> spareBits;
  return extended & (image->format.isSigned ? ~0U : image->format.highest);
}

// The border is a pixel of zeros. A layer has no border.
SHARED int4 readChannels(Image image, int3 at, int kind, uint sampler) {
  const bool hasBorder = (sampler & kHeddleAddressBits) == kHeddleClampToBorder;
  const bool isBorder = hasBorder && !isInside(image, at, DIMENSIONS(kind));
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    at[axis] = hasAxis(kind, axis) ? limit(at[axis], 0, image->size[axis] - 1) : 0;
  }

  int4 channels;
#pragma unroll
  for (int component = 0; component < 4; ++component) {
    const int channel = readChannel(image, at, component);
    channels[component] = isBorder ? 0 : channel;
  }
  return channels;
}

#define DEFINE_DEFAULTS(T)                                                     \
  HELPER T##4 withDefaults(Image image, T##4 color) {                          \
    _Pragma("unroll") for (int component = 0; component < 4; ++component) {    \
      const bool isAbsent = image->format.offsets[component] == kHeddleAbsent; \
      color[component] = isAbsent ? (T)(component == 3) : color[component];    \
    }                                                                          \
    return color;                                                              \
  }
DEFINE_DEFAULTS(int)
DEFINE_DEFAULTS(float)

SHARED float4 decode(Image image, int4 channels) {
  const int encoding = image->format.encoding;
  float4 color;
#pragma unroll
  for (int component = 0; component < 4; ++component) {
    const float scaled = channels[component] * image->format.scale;
    const float normalized = scaled < -1 ? -1 : scaled;
    color[component] = encoding == kHeddleFloat ? as_float(channels[component]) : normalized;
  }

  if (RARELY(encoding == kHeddleHalf)) {
    const ushort4 bits = __builtin_convertvector(channels, ushort4);
    color = __builtin_convertvector(as_half4(bits), float4);
  } else if (RARELY(encoding == kHeddleSrgb)) {
    const __global float* linear = (const __global float*)image->srgbTable;
    color.xyz = (float3)(linear[channels.x], linear[channels.y], linear[channels.z]);
  }
  return color;
}

// The two pixels along one axis that a sample lies between.
typedef struct {
  int low;
  int high;
  float towardsHigh;
} Span;

HELPER Span locate(float at, int size, uint sampler) {
  const uint addressing = sampler & kHeddleAddressBits;
  if (addressing == kHeddleRepeat) at -= __builtin_floorf(at);
  if (addressing == kHeddleMirroredRepeat) at = __builtin_fabsf(at - 2 * __builtin_rintf(at / 2));
  if (sampler & kHeddleNormalizedCoordinates) at *= size;
  if (sampler & kHeddleLinear) at -= 0.5f;

  const float whole = __builtin_floorf(at);
  int low = (int)limit(whole, -2.0f, (float)size);
  int high = low + 1;
  if (addressing == kHeddleRepeat) {
    low = low < 0 ? size - 1 : low == size ? 0 : low;
    high = high == size ? 0 : high;
  }
  return (Span){low, high, at - whole};
}

typedef struct {
  Span along[3];
} Box;

HELPER Box surround(Image image, float3 at, int kind, uint sampler) {
  Box box = {0};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < DIMENSIONS(kind)) box.along[axis] = locate(at[axis], image->size[axis], sampler);
  }
  if (kind > LAYERED)
    box.along[2].low = (int)limit(__builtin_rintf(at.z), 0.0f, (float)image->size[2]);
  return box;
}

HELPER float4 addCorner(float4 sum, Image image, Box box, int corner, int kind, uint sampler) {
  int3 at;
  float weight = 1;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const Span span = box.along[axis];
    const bool isFiltered = axis < DIMENSIONS(kind) && (sampler & kHeddleLinear);
    const bool isHigh = isFiltered && (corner >> axis & 1);
    at[axis] = isHigh ? span.high : span.low;
    if (isFiltered) weight *= isHigh ? span.towardsHigh : 1 - span.towardsHigh;
  }

  const float4 color = decode(image, readChannels(image, at, kind, sampler));
#pragma unroll
  for (int component = 0; component < 4; ++component) {
    sum[component] = multiplyAdd(weight, color[component], sum[component]);
  }
  return sum;
}

// A loop keeps general code to one copy of the decoding, however many pixels a sample takes.
#define DEFINE_SAMPLE(name, pragma, mostCorners)                                     \
  HELPER float4 name(Image image, Box box, int kind, uint sampler) {                 \
    const int corners = sampler & kHeddleLinear ? 1 << DIMENSIONS(kind) : 1;         \
    float4 sum = -0.0f;                                                              \
    _Pragma(pragma) for (int corner = 0; corner < mostCorners; ++corner) {           \
      if (corner < corners) sum = addCorner(sum, image, box, corner, kind, sampler); \
    }                                                                                \
    return sum;                                                                      \
  }
DEFINE_SAMPLE(sampleInLoop, "nounroll", corners)
DEFINE_SAMPLE(sampleUnrolled, "unroll", 8)

SHARED float4 readReals(Image image, float3 at, int kind, uint sampler) {
  const Box box = surround(image, at, kind, sampler);
  return withDefaults(image, image->hasFixedFormat ? sampleUnrolled(image, box, kind, sampler)
                                                   : sampleInLoop(image, box, kind, sampler));
}

SHARED float4 readReals(Image image, int3 at, int kind, uint sampler) {
  return withDefaults(image, decode(image, readChannels(image, at, kind, sampler)));
}

SHARED int4 readIntegers(Image image, int3 at, int kind, uint sampler) {
  return withDefaults(image, readChannels(image, at, kind, sampler));
}

SHARED int4 readIntegers(Image image, float3 at, int kind, uint sampler) {
  const Box box = surround(image, at, kind, sampler & ~kHeddleLinear);
  return readIntegers(image, (int3)(box.along[0].low, box.along[1].low, box.along[2].low), kind,
                      sampler);
}

// The format decides the signedness, since SPIR-V does not always say it.
#define DEFINE_COLOR_READS(kind, sampler, ...)                                                    \
  BUILTIN float4 read_imagef(__VA_ARGS__) {                                                       \
    return readReals(DESCRIBE(image), position(at, kind), kind, sampler);                         \
  }                                                                                               \
  BUILTIN half4 read_imageh(__VA_ARGS__) {                                                        \
    return __builtin_convertvector(readReals(DESCRIBE(image), position(at, kind), kind, sampler), \
                                   half4);                                                        \
  }                                                                                               \
  BUILTIN int4 read_imagei(__VA_ARGS__) {                                                         \
    return readIntegers(DESCRIBE(image), position(at, kind), kind, sampler);                      \
  }                                                                                               \
  BUILTIN uint4 read_imageui(__VA_ARGS__) {                                                       \
    return as_uint4(readIntegers(DESCRIBE(image), position(at, kind), kind, sampler));            \
  }

#define DEFINE_DEPTH_READS(kind, sampler, ...)                              \
  BUILTIN float read_imagef(__VA_ARGS__) {                                  \
    return readReals(DESCRIBE(image), position(at, kind), kind, sampler).x; \
  }

#define UNSAMPLED(DEFINE, Type, kind, Integers, Reals) \
  DEFINE(kind, kHeddleAddressNone, Type image, Integers at)
#define SAMPLED(DEFINE, Type, kind, Integers, Reals)                                       \
  DEFINE(kind, __heddle_cast_sampler(sampler), Type image, sampler_t sampler, Integers at) \
  DEFINE(kind, __heddle_cast_sampler(sampler), Type image, sampler_t sampler, Reals at)

#define UNSAMPLED_COLOR(...) UNSAMPLED(DEFINE_COLOR_READS, __VA_ARGS__)
#define UNSAMPLED_DEPTH(...) UNSAMPLED(DEFINE_DEPTH_READS, __VA_ARGS__)
#define SAMPLED_COLOR(...) SAMPLED(DEFINE_COLOR_READS, __VA_ARGS__)
#define SAMPLED_DEPTH(...) SAMPLED(DEFINE_DEPTH_READS, __VA_ARGS__)

FOR_COLOR_IMAGES(SAMPLED_COLOR, read_only)
FOR_DEPTH_IMAGES(SAMPLED_DEPTH, read_only)

#define DEFINE_UNSAMPLED(access)             \
  FOR_COLOR_IMAGES(UNSAMPLED_COLOR, access)  \
  FOR_BUFFER_IMAGES(UNSAMPLED_COLOR, access) \
  FOR_DEPTH_IMAGES(UNSAMPLED_DEPTH, access)
DEFINE_UNSAMPLED(read_only)
DEFINE_UNSAMPLED(read_write)
