// Loads, stores, copies, atomics, ids, and how the library is linked.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "support/opencl.h"

namespace heddle::test {
namespace {

template <typename T>
std::vector<T> counting(std::size_t size) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(WorkItem, DimensionMayVaryAndExceedTheLaunch) {
  const Program program(R"(
    kernel void test(global int* out) {
      const uint d = get_global_linear_id();
      if (d >= 4) return;
      vstore8((int8)(get_global_id(d), get_global_size(d), get_global_offset(d), get_local_id(d),
                     get_local_size(d), get_group_id(d), get_num_groups(d), get_work_dim()), d, out);
    })",
                        "-cl-std=CL3.0");
  const Buffer<int> out(32);
  program.run("test", {.global = {6, 4}, .local = {3, 2}, .offset = {10, 20}}, out);
  EXPECT_EQ(out.read(), (std::vector{10, 6, 10, 0, 3, 0, 2, 2,  //
                                     20, 4, 20, 0, 2, 0, 2, 2,  //
                                     0,  1, 0,  0, 1, 0, 1, 2,  //
                                     0,  1, 0,  0, 1, 0, 1, 2}));
}

TEST(WorkItem, BarrierStaysOneBetweenEqualConditions) {
  const Program program(R"(
    kernel void test(global int* v, uint count) {
      local int shared[64];
      const uint id = get_local_id(0);
      if (id == 0) for (uint i = 0; i < count; ++i) shared[i] = v[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      shared[id] += id;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id == 0) for (uint i = 0; i < count; ++i) v[i] = shared[i];
    })");
  const Buffer<int> values(64);
  program.run("test", {.global = {64}, .local = {64}}, values, 64U);
  EXPECT_EQ(values.read(), counting<int>(64));
}

TEST(VectorMemory, ThreeComponentsArePackedUnlessAligned) {
  const Program program(R"(
    kernel void test(constant float* in, global float* packed, global float* padded) {
      const size_t i = get_global_id(0);
      vstore3(vload3(i, in + 1), i, packed);

      ushort8 halves = 0;
      vstorea_half3(vload3(i, in), 1, (private half*)&halves);
      vstore4(vload_half4(1, (private half*)&halves), i, padded);
    })");
  const Buffer<float> packed(7, -1);
  const Buffer<float> padded(8, -1);
  program.run("test", {.global = {2}}, Buffer(counting<float>(7)), packed, padded);
  EXPECT_EQ(packed.read(), (std::vector<float>{1, 2, 3, 4, 5, 6, -1}));
  EXPECT_EQ(padded.read(), (std::vector<float>{0, 1, 2, 0, 3, 4, 5, 0}));
}

TEST(VectorMemory, ShufflesUseOnlyTheLowBitsOfAMask) {
  const Program program(R"(
    kernel void test(global int4* out) {
      const uint i = get_global_id(0);
      const uint2 mask = (uint2)(i, 1000 - i);
      out[i] = (int4)(shuffle((int4)(0, 1, 2, 3), mask),
                      shuffle2((int4)(0, 1, 2, 3), (int4)(4, 5, 6, 7), mask));
    })");
  const Buffer<int> out(4 * 40);
  program.run("test", {.global = {40}}, out);

  std::vector<int> expected;
  for (int i = 0; i < 40; ++i) {
    expected.insert(expected.end(), {i % 4, (1000 - i) % 4, i % 8, (1000 - i) % 8});
  }
  EXPECT_EQ(out.read(), expected);
}

TEST(AsyncCopy, PlainStridedAndRectangular) {
  const Program program(R"(
    kernel void test(global int* in, global int* out) {
      local int tile[8];
      prefetch(in, 8);
      event_t event = async_work_group_strided_copy(tile, in + 1, 4, 10, 0);
      event = async_work_group_copy_2D2D(tile, 4, in, 55, sizeof(int), 2, 2, 10, 2, event);
      wait_group_events(1, &event);

      if (get_local_id(0) < 8) tile[get_local_id(0)] += 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      event = async_work_group_copy((global int3*)out, (local int3*)tile, 2, 0);
      async_work_group_strided_copy(out + 8, tile, 2, 2, event);
      wait_group_events(1, &event);
    })");
  const Buffer<int> out(12);
  program.run("test", {.global = {70}, .local = {70}}, Buffer(counting<int>(100)), out);
  EXPECT_EQ(out.read(), (std::vector{101, 111, 121, 131, 155, 156, 165, 166, 101, 0, 111, 0}));
}

TEST(SubGroupMemory, BlocksAreReadAcrossLanes) {
  const Program program(R"(
    kernel void test(global uint* in, global uint* out, global uint* width) {
      *width = get_max_sub_group_size();
      const uint first = 2 * get_sub_group_id() * get_max_sub_group_size();
      intel_sub_group_block_write2(out + first, intel_sub_group_block_read2(in + first).yx);
    })");
  const Buffer<cl_uint> out(256);
  const Buffer<cl_uint> width(1);
  program.run("test", {.global = {128}, .local = {128}}, Buffer(counting<cl_uint>(256)), out,
              width);

  std::vector<cl_uint> expected = counting<cl_uint>(256);
  const cl_uint lanes = width.read()[0];
  for (cl_uint& value : expected) {
    value ^= lanes;
  }
  EXPECT_EQ(out.read(), expected);
}

TEST(SubGroupMemory, BarrierOrdersNeighbours) {
  const Program program(R"(
    kernel void test(global int* out) {
      local int shared[64];
      const int i = get_local_id(0);
      shared[i] = i;
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = shared[i ^ 1];
    })",
                        "-cl-std=CL3.0");
  const Buffer<int> out(64);
  program.run("test", {.global = {64}, .local = {64}}, out);

  std::vector<int> expected = counting<int>(64);
  for (int& value : expected) {
    value ^= 1;
  }
  EXPECT_EQ(out.read(), expected);
}

TEST(Atomic, LegacyFunctions) {
  const Program program(R"(
    kernel void test(global int* v, global long* wide, global int* tickets) {
      const int i = get_global_id(0);
      local int inGroup;
      inGroup = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(&inGroup, 2);
      barrier(CLK_LOCAL_MEM_FENCE);

      tickets[i] = atomic_inc(&v[0]);
      atomic_dec(&v[1]);
      atomic_sub(&v[2], inGroup);
      atomic_min(&v[3], 5 - i);
      atomic_max((global uint*)&v[4], 5 - i);
      atomic_or(&v[5], 1 << i % 8);
      atomic_xor(&v[6], i + 1);
      atomic_and(&v[7], ~(1 << i % 4));
      if (atomic_cmpxchg(&v[8], 0, 7) == 0) atomic_inc(&v[9]);
      if (atomic_xchg(&v[10], 3) == 0) atomic_inc(&v[9]);
      atom_add(&wide[0], 1L << 32);
      atom_min(&wide[1], (long)-i << 32);
    })");
  const Buffer<int> values({0, 0, 0, 0, 0, 0, 0, 255, 0, 0, 0});
  const Buffer<cl_long> wide(2);
  const Buffer<int> tickets(1000);
  program.run("test", {.global = {1000}, .local = {50}}, values, wide, tickets);

  EXPECT_EQ(values.read(), (std::vector{1000, -1000, -100000, -994, -1, 255, 1000, 240, 7, 2, 3}));
  EXPECT_EQ(wide.read(), (std::vector<cl_long>{1000L << 32, -(999L << 32)}));
  EXPECT_TRUE(std::ranges::is_permutation(tickets.read(), counting<int>(1000)));
}

TEST(Atomic, C11AndFloatingPoint) {
  const Program program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void test(global atomic_int* v, global atomic_float* f, global atomic_double* d,
                     global atomic_half* h) {
      const int i = get_global_id(0);
      atomic_fetch_add_explicit(&v[0], i, memory_order_relaxed, memory_scope_device);
      atomic_fetch_min_explicit(&v[1], -i, memory_order_acq_rel);
      int seen = atomic_load(&v[2]);
      while (!atomic_compare_exchange_weak(&v[2], &seen, seen + 3)) {}
      if (!atomic_flag_test_and_set((global atomic_flag*)&v[3])) atomic_store(&v[4], 9);
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);

      atomic_fetch_add(&f[0], 0.5f);
      atomic_fetch_max(&f[1], i * 0.25f);
      atomic_fetch_sub(&d[0], 0.25);
      atomic_fetch_min(&d[1], -2.0 * i);
      atomic_fetch_add(h, 1.0h);
    })",
                        "-cl-std=CL3.0");
  const Buffer<int> integers(5);
  const Buffer<float> floats(2);
  const Buffer<double> doubles(2);
  const Buffer<cl_half> halves(1);
  program.run("test", {.global = {1024}, .local = {64}}, integers, floats, doubles, halves);

  EXPECT_EQ(integers.read(), (std::vector{1023 * 512, -1023, 3072, 1, 9}));
  EXPECT_EQ(floats.read(), (std::vector<float>{512, 255.75}));
  EXPECT_EQ(doubles.read(), (std::vector<double>{-256, -2046}));
  EXPECT_EQ(halves.read()[0], 0x6400);
}

TEST(AddressSpace, GenericPointersKnowTheirMemory) {
  const Program program(R"(
    kernel void test(global int* out) {
      local int shared;
      int own;
      const size_t i = get_global_id(0);
      int* p = i == 0 ? (int*)out : i == 1 ? (int*)&shared : (int*)&own;
      out[i] = (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL) +
               8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
    })",
                        "-cl-std=CL3.0");
  const Buffer<int> out(3);
  program.run("test", {.global = {3}}, out);
  EXPECT_EQ(out.read(), (std::vector{1, 10, 4}));
}

TEST(Clock, Advances) {
  const Program program("kernel void test(global ulong* out) { *out = clock_read_device(); }",
                        "-cl-std=CL3.0");
  const Buffer<cl_ulong> out(1);
  program.run("test", {.global = {1}}, out);
  const cl_ulong first = out.read()[0];
  program.run("test", {.global = {1}}, out);
  EXPECT_GT(out.read()[0], first);
}

TEST(Linking, OwnDefinitionServesTheProgramButNotTheLibrary) {
  const Program program(R"(
    __attribute__((overloadable)) float exp2(float x) { return -1; }
    kernel void test(global float* v) {
      vstore2((float2)(exp2(v[0]), native_exp2(v[0])), 0, v);
    })");
  const Buffer<float> values(2, 3);
  program.run("test", {.global = {1}}, values);
  EXPECT_EQ(values.read(), (std::vector<float>{-1, 8}));
}

TEST(Linking, MadeUpOverloadIsAnUndefinedFunction) {
  for (const std::string declaration : {"float4 sin(int, int)", "int vload4(int, int)",
                                        "int convert_int(int, int)", "int shuffle(int, int)"}) {
    const std::string name =
        declaration.substr(0, declaration.find('(')).substr(declaration.find(' '));
    try {
      std::ostringstream source;
      source << "__attribute__((overloadable)) " << declaration
             << "; kernel void test(global float4* v) { *v = " << name << "(1, 2); }";
      const Program program(source.str());
      ADD_FAILURE() << declaration;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), CL_BUILD_PROGRAM_FAILURE);
      EXPECT_TRUE(std::string_view(error.what()).find(name.substr(1)) != std::string_view::npos);
    }
  }
}

}  // namespace
}  // namespace heddle::test
