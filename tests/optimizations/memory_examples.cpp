// How loads, stores and atomics become vector code. Where one might reach too far, the example
// reads or writes up to an end of its buffer.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

// The index wraps around 2^32 in the middle of a vector.
const Item kWrappingIndex = TWINS({
  const uint index = (uint)x - (n & 7);
  if (index < kItems) out[index] = in[index] + 1;
});

void checkImageReads() {
  constexpr std::size_t kWidth = 37;
  constexpr std::size_t kHeight = 5;
  std::vector<int> texels = randomBelow(1000, kWidth * kHeight);
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const auto image = create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, kWidth,
                            kHeight, 0, texels.data());
  const Buffer<int> out(texels.size());
  Program(R"(
      kernel void k(global int* out, read_only image2d_t image) {
        const int2 place = (int2)(get_global_id(0), get_global_id(1));
        out[place.y * get_image_width(image) + place.x] = read_imagei(image, place).x;
      })")
      .run("k", {.global = {kWidth, kHeight}}, out, image);
  EXPECT_EQ(out.read(), texels);
}

const Item kReadAfterStore = TWINS({
  out[x] = in[x];
  out[x] += in[x] * 3;
});

const Item kHistogram = TWINS({ atomic_add(&out[in[x] % 6000], x); });

const Item kScaledCopy = TWINS({ out[kWords - kItems + x] = in[x] * 3; });

const Item kGridStride = TWINS({
  for (int j = x; j < kWords; j += kItems)
    out[j] += in[j];
});

const Item kStringHash = TWINS({
  uint hash = 1;
  for (int j = kWords - 1 - in[x] % 100; j < kWords; ++j)
    hash = (hash ^ in[j]) * 16777619;
  out[x] = hash;
});

const Item kPrivateArray = TWINS({
  uint history[100];
  EACH(j, n / 64) history[j] = in[x] * j;
  out[x] = history[n % 50] + history[in[x] % 50];
});

// The buffers end with the last field that is used, and the stores leave a gap.
const Item kTwoFieldsOfThree = TWINS({
  const int record = kWords - 2 - 3 * (kItems - 1 - x);
  const uint first = in[record];
  const uint second = in[record + 1];
  out[record] = first * second;
  out[record + 1] = first - second;
});

const Item kTranspose = TWINS({ out[x * 128 + y] = in[y * 128 + x]; });

const Item kByteIndex = TWINS({ out[x] = in[kWords - 256 + (uchar)(x + n)]; });

const Item kSmallTable = TWINS({ out[x] = in[kWords - 16 + (in[x] & 15)]; });

// The lanes that do not load point before the array.
const Item kShiftInGroup{
    R"(
        local uint tile[64];
        const int own = get_local_id(0);
        tile[own] = in[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own >= n % 8) out[x] = tile[own - n % 8];)",
    REFERENCE({
      if (x % 64 >= n % 8) out[x] = in[x - n % 8];
    }),
};

// AVX2 has no masked store of shorts.
const Item kPrivateShorts = TWINS({
  ushort seen[64];
  EACH(j, n / 64) seen[j] = j;
  const int count = in[x] % 60;
  EACH(j, count) seen[j] = count * j;
  uint sum = 0;
  EACH(j, n / 64) sum = sum * 3 + seen[j];
  out[x] = sum;
});

// Sub-groups rule out scalar code.
const Item kMaskedBytes{
    R"(
        if (in[x] & 64) out[x] = ((global const uchar*)in)[4 * kWords - 1 - in[x] % 999];
        sub_group_barrier(0);)",
    REFERENCE({
      const auto* bytes = reinterpret_cast<const uchar*>(in);
      if (in[x] & 64) out[x] = bytes[4 * kWords - 1 - in[x] % 999];
    }),
};

const Item kRecordsOfThree{
    R"(
        const int first = kWords - 3 * kItems;
        vstore3(vload3(x, in + first) * (uint3)(3, 5, 7) + 4, x, out + first);)",
    REFERENCE({
      const int record = kWords - 3 * (kItems - x);
      EACH(f, 3) out[record + f] = in[record + f] * (3 + 2 * f) + 4;
    }),
};

const Item kMaskedTotal = TWINS({
  if (in[x] & 1) atomic_add(out, in[x]);
});

}  // namespace

std::vector<Example> memoryExamples() {
  return {
      {"narrow-addressing", kGeneral, compare(kWrappingIndex)},
      {"image-constants", kVariant, checkImageReads},
      {"no-alias", kVariant, compare(kReadAfterStore)},
      {"atomic-privatization", kVariant, compare(kHistogram)},
      {"streaming-stores", {.stress = "large"}, compare(kScaledCopy)},
      {"prefetching", kGeneral, compare(kGridStride)},
      {"gather-coalescing", kVariant, compare(kStringHash)},
      {"private-interleaving", kGeneral, compare(kPrivateArray)},
      {"access-grouping", kGeneral, compare(kTwoFieldsOfThree)},
      {"transposition", kVariant, compare(kTranspose, {.range = {.global = {128, 128}}})},
      {"stride-versioning", kGeneral, compare(kByteIndex)},
      {"table-permutes", kVariant, compare(kSmallTable)},
      {"unmasked-loads", kGeneral, compare(kShiftInGroup)},
      {"blended-stores", kGeneral, compare(kPrivateShorts)},
      {"byte-gathers", kGeneral, compare(kMaskedBytes)},
      {"packed-records", kGeneral, compare(kRecordsOfThree)},
      {"atomic-combining", kGeneral, compare(kMaskedTotal)},
  };
}

}  // namespace heddle::test
