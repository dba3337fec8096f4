// Where OpenCL leaves a value to the implementation, it is still a value.
#include <cmath>

#include "answers/answers.h"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;

TEST(UnspecifiedValues, CanBeClampedAndBranchedOn) {
  // A variant knows that `zero` is 0.
  const std::vector<std::string> values{"(int)(100.0f / zero)", "(uchar)(zero - 1e9f)",
                                        "(long)(0.0 / zero)",   "(int)FLT_MAX",
                                        "(uint)(huge * 2)",     "(int)NAN",
                                        "100 / zero",           "100 / nothing",
                                        "100 % nothing",        "INT_MIN / -1",
                                        "(7 / (int2)(1, 0)).y", "mul24(INT_MAX, 9 + zero)",
                                        "as_int4((int3)(1)).w", "((int3)(zero)).hi.y",
                                        "convert_int(huge)",    "neverSet"};

  std::string source = R"(
      #define OBSERVE(x) out[0] = clamp((int)(x), 1, 9), out[1] = (x) > 3 ? 1 : 2; \
                         if ((x) == 5) out[2] = 1; else out[2] = 2; out += 3;
      kernel void k(global int* out, int zero) {
        const int nothing = 0;
        float huge = FLT_MAX;
        int neverSet;
        out += get_global_id(0) * COUNT + zero;)";
  for (const std::string& value : values) {
    source += "OBSERVE(" + value + ")\n";
  }
  const std::size_t count = 3 * values.size();
  const Buffer<int> out(32 * count, -7);
  Program(source + "}", "-w -DCOUNT=" + std::to_string(count)).run("k", {.global = {32}}, out, 0);
  EXPECT_THAT(out.read(), Each(AllOf(Ge(1), Le(9))));
}

TEST(UnspecifiedValues, DoNotSpreadFromADivisor) {
  const Buffer<int> out(4, 8);
  Program(R"(
      kernel void k(global int* v) {
        constant int half_ = 10 / 2;
        v[0] = (100 / as_int(0.0f) & 0) + half_;
        v[1] = (v[1] / (((int2)(1) && (int2)(1)) - 1)).x;
        v[2] = ((int2)(12, 7) / (int2)(4, 0)).x;
        switch (v[3]) { case 17 / 2: v[3] = 1; }
      })",
          "-w")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(5, -4, 3, 1));
}

TEST(UnspecifiedValues, RemoveNoBranchOfATailRecursion) {
  const Buffer<int> out(std::vector<int>{0, 1, 0, 1});
  Program(R"(
      int twice(int keeps, int value, int steps) {
        if (steps == 0) return value;
        int divisor = 1;
        if (keeps) divisor = 0;
        const int next = 2 * value / divisor;
        return twice(keeps, keeps ? value : next, steps - 1);
      }
      kernel void k(global int* v) { v[get_global_id(0)] = twice(v[get_global_id(0)], 7, 1); })")
      .run("k", {.global = {4}}, out);
  EXPECT_THAT(out.read(), ElementsAre(14, 7, 14, 7));
}

TEST(Vectors, TakeComponentsFromDifferentWorkItems) {
  const Buffer<int> single(64);
  const Buffer<int> pairs(128);
  Program(R"(
      kernel void k(global int4* single, global int4* pairs) {
        const int i = get_global_id(0);
        single[i / 4][i % 4] = i;
        if (i % 2) pairs[i / 2].wz = (int2)(2 * i + 1, 2 * i);
        else pairs[i / 2].lo = (int2)(2 * i, 2 * i + 1);
      })")
      .run("k", {.global = {64}}, single, pairs);
  EXPECT_EQ(single.read(), tabulate(64, std::identity()));
  EXPECT_EQ(pairs.read(), tabulate(128, std::identity()));
}

TEST(Classes, ArePassedByValueInCodeForADebugger) {
  const Buffer<int> out(1, 20);
  Program(R"(
      struct Box { int value; ~Box() {} };
      Box boxed(int value) { Box box; box.value = value + 1; return box; }
      kernel void k(global int* v) { *v = 2 * boxed(*v).value; })",
          "-cl-std=CLC++2021 -g")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(42));
}

TEST(Divisions, StayConstantExpressionsInCpp) {
  const Buffer<int> out(2, 40);
  Program(R"(
      constexpr int ratio(int a, int b) { return a / b; }
      template <int N> int share(int x) { return x / N + (1 / (N - N) & 0); }
      kernel void k(global int* v) {
        static_assert(ratio(9, 2) == 4);
        v[0] = share<ratio(9, 2)>(v[0]);
        v[1] = ratio(v[1], 5);
      })",
          "-w -cl-std=CLC++2021")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(10, 8));
}

TEST(UnspecifiedValues, OfConstantConversionsAreAGpus) {
  const Buffer<int> out(3);
  Program("kernel void k(global int* v) { v[0] = FLT_MAX, v[1] = -INFINITY, v[2] = (uchar)300.f; }",
          "-w")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(INT_MAX, INT_MIN, 255));
}

TEST(LowBits, OfAFloatAreStoredUnconverted) {
  const Buffer<cl_uint> words(3);
  Program(R"(kernel void k(global uint* words, float x, double y) {
    *(global uchar*)words = as_uint(x * x);
    *(global ushort*)(words + 1) = as_uint(x * x);
    words[2] = as_ulong(y * y);
  })")
      .run("k", {.global = {1}}, words, 3.3F, 3.3);
  const auto bits = std::bit_cast<cl_uint>(3.3F * 3.3F);
  EXPECT_EQ(words.read(),
            (std::vector<cl_uint>{bits & 0xFF, bits & 0xFFFF,
                                  static_cast<cl_uint>(std::bit_cast<cl_ulong>(3.3 * 3.3))}));
}

TEST(Vectors, OfThreeKeepTheirPaddingInInitializers) {
  const Buffer<int> values{0, 1};
  Program(R"(
    typedef struct { char3 first; short4 second; } Record;
    constant Record records[] = {{(char3)(1, 2, 3), (short4)(4, 5, 6, 7)}, {(char3)(8), (short4)(9)}};
    constant int3 triples[] = {(int3)(10, 20, 30), (int3)(40, 50, 60)};
    kernel void k(global int* v) {
      const int at = v[get_global_id(0)];
      v[at] = records[at].first.z + records[at].second.y + triples[at].x;
    })")
      .run("k", {.global = {2}}, values);
  EXPECT_THAT(values.read(), testing::ElementsAre(18, 57));
}

TEST(Vectors, FoldedLogicGivesAllOnes) {
  for (const char* options : {"", "-cl-std=CLC++2021"}) {
    const Buffer<int> out(4);
    Program(R"(
        constant int4 mask = ((int4)(0, 1, 2, 3) == 0) || ((int4)(0, 1, 2, 3) == 3);
        kernel void k(global int* out) {
          const int4 both = (float4)(1, 0, 2, 0) && (float4)(2);
          const int2 table[] = {(int2)(1) && (int2)(4)};
          *(global int4*)out = (int4)(mask[out[0]], both.xy, table[out[0]].y);
        })",
            options)
        .run("k", {.global = {1}}, out);
    EXPECT_THAT(out.read(), ElementsAre(-1, -1, 0, -1));
  }
}

TEST(Vectors, TrueWidensToOneInFloats) {
  const Buffer<float> out(4);
  Program(R"(kernel void k(global float2* out) {
    const bool isZero = out[0].x == 0;
    out[0] = (float2)isZero;
    out[1] = convert_float2((int2)isZero);
  })")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(1, 1, -1, -1));
}

TEST(Vectors, AreSubscriptedThroughAReferenceCast) {
  const Buffer<int> out(std::vector{1, 0});
  Program(R"(kernel void k(global int* out) {
    int4 v = (int4)(5, 6, 7, 8);
    float4 w = as_float4(v);
    out[1] = reinterpret_cast<int4&>(w).odd[out[0]];
    out[0] = static_cast<const int4&>(v)[out[0]];
  })",
          "-cl-std=CLC++2021")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(6, 8));
}

TEST(Halves, OfATinyDoubleRoundOutwardsThoughDenormalsAreFlushed) {
  const Buffer<cl_ushort> out(4);
  Program(R"(kernel void k(global half* out, double tiny, double small) {
    vstore_half_rtp(tiny, 0, out);
    vstore_half_rtn(-small, 1, out);
    vstore_half_rte(small, 2, out);
    vstore_half_rtp(tiny - tiny, 3, out);
  })",
          "-cl-denorms-are-zero")
      .run("k", {.global = {1}}, out, 1e-300, 1e-40);
  EXPECT_THAT(out.read(), ElementsAre(1, 0x8001, 0, 0));
}

TEST(NativeFunctions, GiveReciprocalsAsWellAsAGpu) {
  auto input = tabulate(4096, [](int step) { return std::pow(1.01F, step - 2048.0F); });
  input[0] = 0;
  input[1] = INFINITY;
  const Buffer<float> reciprocals(input);
  const Buffer<float> roots(input);
  Program(R"(kernel void k(global float* reciprocals, global float* roots) {
               const int i = get_global_id(0);
               reciprocals[i] = native_recip(reciprocals[i]);
               roots[i] = native_rsqrt(roots[i]);
             })")
      .run("k", {.global = {input.size()}}, reciprocals, roots);

  const auto expectClose = [&](const std::vector<float>& results, double power) {
    EXPECT_EQ(results[0], INFINITY);
    EXPECT_EQ(results[1], 0);
    for (std::size_t index = 2; index < input.size(); ++index) {
      ASSERT_NEAR(results[index] / std::pow(double{input[index]}, power), 1, 0x1p-21)
          << input[index];
    }
  };
  expectClose(reciprocals.read(), -1);
  expectClose(roots.read(), -0.5);
}

TEST(Conversions, SaturateASignallingNanToZero) {
  const Buffer<cl_uint> values(64, 0x7FA00000);
  Program(R"(kernel void k(global uint* v) {
    const float x = as_float(v[get_global_id(0)]);
    v[get_global_id(0)] = convert_uchar_sat(x) | convert_ushort_sat(x) | convert_uint_sat(x) |
                          convert_ulong_sat(x) | convert_char_sat(x) | convert_int_sat(x);
  })")
      .run("k", {.global = {64}}, values);
  EXPECT_THAT(values.read(), testing::Each(0));
}

TEST(Sums, OfNarrowNumbersKeepEveryTerm) {
  const Buffer<cl_uint> sum(1);
  Program(R"(kernel void k(global uint* sum, global const ushort* terms, int n) {
    uint total = 0;
    for (int i = 0; i < n; ++i) total += terms[i];
    *sum = total;
  })")
      .run("k", {.global = {1}, .local = {1}}, sum, Buffer<cl_ushort>(84, 1000), 84);
  EXPECT_EQ(sum.read().front(), 84'000);
}

TEST(Atomics, AddDenormalFloats) {
  const Buffer<float> sums{0x1p-140F, 0x1p-140F};
  Program(R"(kernel void k(global atomic_float* sums) {
    atomic_fetch_add_explicit(sums, 0x1p-140f, memory_order_relaxed);
    atomic_fetch_sub(sums + 1, 0.0f);
  })",
          kOpenCl3)
      .run("k", {.global = {63}}, sums);
  EXPECT_THAT(sums.read(), testing::ElementsAre(0x1p-134F, 0x1p-140F));
}

TEST(FastMath, StopsAtAVolatileFloat) {
  const Buffer<float> values(64, 1e8F);
  Program(R"(
      kernel void k(global float* values, float small) {
        const float large = values[get_global_id(0)];
        volatile float sum = large + small;
        volatile float added = sum - large;
        values[get_global_id(0)] = small - added;
      })",
          "-cl-fast-relaxed-math")
      .run("k", {.global = {64}}, values, 1.0F);
  EXPECT_EQ(values.read(), std::vector<float>(64, 1));
}

TEST(Fma, StaysFusedBesideTheSameSumOfGathers) {
  const Buffer<float> out(2);
  Program(R"(kernel void k(global float* out, global float* x, global int* indices, int n) {
    float sum = x[1];
    for (int i = 0; i < n; ++i) {
      const float a = x[indices[i]];
      out[1 + i] = a * a + sum;
      sum = fma(a, a, sum);
    }
    out[0] = sum;
  })")
      .run("k", {.global = {1}}, out, Buffer<float>{1 + 0x1p-12F, -1 - 0x1p-11F}, Buffer<int>(1),
           1);
  EXPECT_EQ(out.read().front(), 0x1p-24F);
}

TEST(Constants, FoldAsTheyWouldBeComputed) {
  const Buffer<cl_long> out(3);
  Program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    constant float missing = NAN;
    constant half first = 1.5h, second = 2.5h;
    kernel void k(global long* out) {
      const uint4 mask = (uint4)(0, 1, 2, 3);
      const long widened[1] = {(!mask).x};
      constant half* halves[] = {&first, &second};
      out[2] = *halves[out[2]] * 2;
      out[0] = widened[0];
      out[1] = isnan(missing);
    })")
      .run("k", {.global = {1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(-1, 1, 3));
}

TEST(Shorts, StayNarrowWhenTheLeastIsNegated) {
  const Buffer<int> out(2);
  Program(R"(kernel void k(global int* out, global ushort* in) {
    out[0] = as_short((ushort)(0u - in[0]));
    out[1] = as_short(abs(as_short(in[1])));
  })")
      .run("k", {.global = {1}}, out, Buffer<cl_ushort>(2, 0x8000));
  EXPECT_THAT(out.read(), Each(-32768));
}

TEST(Bytes, BecomeHalvesAfterAGather) {
  const Buffer<cl_half> out(64);
  Program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global half* out, global uchar* bytes, global int* indices) {
      out[get_global_id(0)] = bytes[indices[get_global_id(0)]];
    })")
      .run("k", {.global = {64}}, out, Buffer<cl_uchar>{0, 128}, Buffer<int>(64, 1));
  EXPECT_THAT(out.read(), Each(0x5800));
}

TEST(FloatBits, SurviveLogicOnTheSign) {
  const Buffer<cl_uint> out(6);
  Program(R"(kernel void k(global uint* out, global float* in) {
    const int i = get_global_id(0);
    const float value = in[i];
    out[i] = as_uint(value) ^ 0x80000000;
    out[2 + i] = as_uint(value) & 0x7FFFFFFF;
    out[4 + i] = value > 1;
  })",
          "-cl-denorms-are-zero")
      .run("k", {.global = {2}}, out, Buffer<cl_uint>{5, 0xFFC01234});
  EXPECT_THAT(out.read(), ElementsAre(0x80000005, 0x7FC01234, 5, 0x7FC01234, 0, 0));
}

TEST(Shifts, IntoTheSignBitWidenWithIt) {
  const Buffer<cl_long> out(1);
  Program(R"(kernel void k(global long* out, global int* in, int n) {
    int mask = 0;
    for (int i = 0; i < n; ++i) if (in[i]) { mask = -1; in[i] = 0; }
    *out = mask << 31;
  })")
      .run("k", {.global = {1}}, out, Buffer<int>{0, 1, 0}, 3);
  EXPECT_EQ(out.read().front(), INT32_MIN);
}

TEST(Shifts, KeepTheGuardOfALongCount) {
  const Buffer<cl_ulong> out(1);
  Program(R"(kernel void k(global ulong* out, global ulong* in, int n) {
    ulong mask = 0;
    for (int i = 0; i < n; ++i) if (in[i] < 64) mask |= 1UL << in[i];
    *out = mask;
  })")
      .run("k", {.global = {1}}, out, Buffer<cl_ulong>{1, (cl_ulong{1} << 32) + 5, 100}, 3);
  EXPECT_EQ(out.read().front(), 2);
}

TEST(Choices, OfAZeroKeepItsSign) {
  const Buffer<cl_uint> values{0x80000000, 0};
  Program(R"(kernel void k(global float* values) {
    values[0] = values[0] < 0 ? values[0] : 0;
    values[1] = values[1] > -0.0f ? values[1] : -0.0f;
  })")
      .run("k", {.global = {1}, .local = {1}}, values);
  EXPECT_THAT(values.read(), ElementsAre(0, 0x80000000));
}

TEST(Maxima, KeepANegatedOperand) {
  const Buffer<int> values{1, 9, 2};
  Program("kernel void k(global int* v) { v[0] = max(max(v[0], -v[1]), v[2]); }")
      .run("k", {.global = {1}}, values);
  EXPECT_EQ(values.read().front(), 2);
}

TEST(AbsoluteValues, MayBeZeroOrTheLeastInteger) {
  const Buffer<int> values{INT32_MIN, 5, 0};
  Program(R"(kernel void k(global int* v, global long* zero) {
    v[0] = add_sat(v[1], as_int(abs(v[0])));
    v[2] = min(-as_long(abs(*zero)), -1L);
  })")
      .run("k", {.global = {1}}, values, Buffer<cl_long>(1));
  EXPECT_THAT(values.read(), ElementsAre(INT32_MIN + 5, 5, -1));
}

TEST(Idioms, NotEverySumOfShiftsIsARotation) {
  const Buffer<cl_ulong> values(std::vector<cl_ulong>(2, 0x8123456789ABCDEF));
  Program(R"(
    kernel void k(global ulong* x) {
      x[0] = (x[0] << 48) - (x[0] >> 16);
      x[1] = (x[1] << 8) + ((long)x[1] >> 56);
    })")
      .run("k", {.global = {1}}, values);
  EXPECT_THAT(values.read(),
              ElementsAre(0xCDEF000000000000 - 0x8123456789AB, 0x23456789ABCDEF00 - 0x7F));
}

TEST(Idioms, BoundsTakeANanInTheirOrder) {
  const Buffer<float> values({NAN, NAN, NAN, NAN});
  Program(R"(
    kernel void k(global float* x) {
      x[0] = fmax(fmin(x[0], 1), 0);
      x[1] = fmin(fmax(x[1], 0), 1);
      x[2] = fmax(x[2] < 1 ? x[2] : 1, 0);
      float most = 256;
      x[3] = fmax(fmin(x[3], most / most), 0);
    })")
      .run("k", {.global = {1}}, values);
  EXPECT_THAT(values.read(), ElementsAre(1, 0, 1, 1));
}

TEST(Idioms, BitsAreChosenUnderACondition) {
  const auto mix = [](unsigned id) { return id * 0x9E3779B9; };
  const Buffer<unsigned> values(tabulate(512, mix));
  Program(R"(
    kernel void k(global uint* x) {
      const size_t id = get_global_id(0);
      uint first = x[id], second = x[id + 256];
      const uint other = id * 77;
      if (other & 4) first = (first & 0x1234) | (other & ~0x1234);
      if (other & 8) second = bitselect(second, 0x80000000U, other);
      x[id] = first;
      x[id + 256] = second;
    })")
      .run("k", {.global = {256}}, values);
  EXPECT_EQ(values.read(), tabulate(512, [&](unsigned id) {
              const unsigned other = id % 256 * 77;
              if (id < 256)
                return (other & 4) != 0 ? (mix(id) & 0x1234) | (other & ~0x1234U) : mix(id);
              return (other & 8) != 0 ? (mix(id) & ~other) | (other & 0x80000000) : mix(id);
            }));
}

TEST(UnspecifiedValues, LeaveTheRestOfAUnionAlone) {
  const Buffer<unsigned> out(8);
  Program(R"(
    typedef union { float real; uchar bytes[4]; } Word;
    __attribute__((reqd_work_group_size(8, 1, 1)))
    kernel void k(global Word* out, global float* sums) {
      const uint id = get_local_id(0);
      Word x;
      if (id > 0) x.real = 100 / id;
      Word y = x;
      y.bytes[1] = 7;
      out[id] = y;
      if (id > 3) sums[id] = x.real + y.real;
    })")
      .run("k", {.global = {8}, .local = {8}}, out, Buffer<float>(8));
  for (const unsigned word : out.read()) {
    EXPECT_EQ((word >> 8) & 0xFF, 7);
  }
}

TEST(Idioms, TheGreaterOfTwoShortsIsTestedAlone) {
  const Buffer<cl_short> values({128, -1, -7, 2});
  Program("kernel void k(global short4* x) { *x = ctz(max(*x, (short)0)); }", kOpenCl3)
      .run("k", {.global = {1}}, values);
  EXPECT_THAT(values.read(), ElementsAre(7, 16, 16, 1));
}

TEST(Idioms, AHalfIsTwoBytes) {
  const Buffer<cl_uchar> bytes({0x01, 0x3C, 0, 0});
  Program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global uchar4* x) {
      const half given = *(global half*)x;
      const uchar2 bytes = as_uchar2(given != given ? (half)3 : given);
      *x = (uchar4)(bytes, (uchar2)(7)) & (uchar)7;
    })")
      .run("k", {.global = {1}}, bytes);
  EXPECT_THAT(bytes.read(), ElementsAre(1, 4, 7, 7));
}

TEST(Idioms, AWideProductOfShortsKeepsItsSign) {
  const Buffer<cl_short> out(256);
  Program(R"(
    kernel void k(global short* out, global long* a, global long* b) {
      const size_t id = get_global_id(0);
      out[id] = (a[id] >> 48) * (b[id] >> 48) >> 20;
    })")
      .run("k", {.global = {256}}, out, Buffer(std::vector<cl_long>(256, -20000L << 48)),
           Buffer(std::vector<cl_long>(256, 3000L << 48)));
  EXPECT_THAT(out.read(), Each(-58));
}

TEST(Idioms, ASumOfThreeComponentsMayRepeatOne) {
  const Buffer<cl_uchar> values({3, 5, 11, 0, 0});
  Program(R"(
    __attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(global uchar3* x) {
      const uchar3 v = x[get_group_id(0)], a = v + v.yzz;
      ((global uchar*)x)[4] = a.x + a.y;
    })")
      .run("k", {.global = {1}, .local = {1}}, values);
  EXPECT_EQ(values.read()[4], 24);
}

TEST(Idioms, AChoiceKeepsTheSignOfZero) {
  const Buffer<float> values({1, 2});
  Program("kernel void k(global float* x) { x[0] = x[0] < x[1] ? -0.0f : 1.0f; }")
      .run("k", {.global = {1}}, values);
  EXPECT_TRUE(std::signbit(values.read()[0]));
}

TEST(Idioms, ATruthValueIsASubscript) {
  const Buffer<int> values(tabulate(64, [](int index) { return index % 4; }));
  Program(R"(
    kernel void k(global int4* x) {
      int4 v = x[get_global_id(0)];
      const bool second = v.w > 0;
      v[second] = v[second] + 10;
      x[get_global_id(0)] = v;
    })")
      .run("k", {.global = {16}}, values);
  EXPECT_EQ(values.read(), tabulate(64, [](int index) { return index % 4 == 1 ? 11 : index % 4; }));
}

TEST(Loops, ThatLlvmMisjudgesAreRight) {
  for (
      const auto& [loop, expected] : {
          std::pair{"int j = n + 2; for (; (uint)r < 100; ++r, j -= 4) if ((uint)r >= j) break;",
                    100},
          {R"(const int end = a[0] - 1800000000;
               bool goes = true;
               for (int i = n + 2100000000; goes; ++r) if ((goes = i > end)) i -= 1000000000;)",
           5},
          {R"(const int end = a[0] - 1800000000;
               for (int i = n + 2100000000;; i -= 1000000000) { ++r; if (i <= end) break; })",
           5},
          {R"(for (int i = 0; i < n; ++i) { a[i + 1] = i; ((global uchar*)&a[i])[1] = 7; r += a[i]; })",
           7171},
          {R"(const uint add = (a[0] & 15) + 16, most = 0x80000000 + (a[1] & 7);
               const int limit = a[2] + 5;
               for (int i = 3; i <= n; ++i) {
                 const uint x = 0x80000000 | (a[i] & 1023);
                 if ((x + add < most) & ((int)x < limit)) a[i] = 1;
               }
               r = a[3] + 1;)",
           1},
      }) {
    const Buffer<int> values(8);
    Program(std::string("kernel void k(global int* a, int n) { int r = 0;") + loop + "a[7] = r; }")
        .run("k", {.global = {1}}, values, 4);
    EXPECT_EQ(values.read()[7], expected) << loop;
  }
}

TEST(Idioms, ALongSwitchTakesOnlyTheLowBitsOfItsSelector) {
  std::string cases;
  for (int index = 0; index < 24; ++index) {
    const std::string number = std::to_string(index);
    cases.append("case ")
        .append(number)
        .append(": out[")
        .append(number)
        .append(index % 2 == 0 ? "] = wide * 3" : "] += wide")
        .append("; break;");
  }
  const Buffer<cl_ulong> out(33);
  constexpr cl_ulong kWide = 0x7654321000000003;
  Program(R"(
    __attribute__((reqd_work_group_size(1, 1, 1)))
    kernel void k(global ulong* out, global const ulong* in) {
      const ulong wide = in[1];
      uint more = 0;
      if (in[0]) out[31] = 1; else { out[32] += 2; more = in[2]; }
      switch (((uint)wide + more) % 24) {)" +
          cases + "} out[30] = more; }")
      .run("k", {.global = {1}, .local = {1}}, out, Buffer<cl_ulong>({1, kWide, 0}));
  EXPECT_EQ(out.read()[3], kWide);
}

TEST(Idioms, AWordWithANewLowByteHasNoUpperHalf) {
  const Buffer<cl_ulong> values({0xDEADBEEF12345678, 1, 0x42, 0});
  Program(R"(
    kernel void k(global ulong* x) {
      const ulong wide = x[0] * x[1];
      const uint word = ((uint)wide & ~255U) | *(global uchar*)(x + 2);
      x[0] = wide;
      x[1] = word;
      *(global uint*)(x + 3) = word;
    })")
      .run("k", {.global = {1}}, values);
  EXPECT_THAT(values.read(), ElementsAre(0xDEADBEEF12345678, 0x12345642, 0x42, 0x12345642));
}

}  // namespace
}  // namespace heddle::test
