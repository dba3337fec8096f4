// Pointers that outlive a launch, or that a kernel was never passed.
#include <atomic>

#include "answers/answers.h"

namespace heddle::test {
namespace {

using testing::Each;

TEST(SystemPointers, MayLeadAnywhereUnlessTheApplicationSaysOtherwise) {
  if (isGpu()) GTEST_SKIP() << "it has no system SVM";
  const GuardedArray<std::uint8_t> memory(std::size_t{3} << 30);
  const auto places = tabulate(64, [](int index) { return index * (cl_long{47} << 20); });
  for (int index = 0; index < 64; ++index) {
    memory[places[index]] = index;
  }

  const Program program(R"(
      typedef struct { global const uchar* bytes; } Table;
      #define READ(name, parameter, pointer)                                         \
        kernel void name(global int* out, global const long* places, parameter) {    \
          out[get_global_id(0)] = (pointer)[places[get_global_id(0)]];               \
        }
      READ(inBuffer, global const Table* table, table->bytes)
      READ(inStruct, Table table, table.bytes)
      READ(inInteger, ulong address, (global const uchar*)address))",
                        kOpenCl3);
  const auto address = reinterpret_cast<cl_ulong>(memory.data());
  const auto read = [&](const std::string& name, const auto& argument) {
    const Buffer<int> out(64);
    program.run(name, {.global = {64}}, out, Buffer(places), argument);
    return out.read();
  };
  EXPECT_EQ(read("inBuffer", Buffer<cl_ulong>({address})), tabulate(64, std::identity()));
  EXPECT_EQ(read("inStruct", address), tabulate(64, std::identity()));
  EXPECT_EQ(read("inInteger", address), tabulate(64, std::identity()));
}

TEST(SystemPointers, MayLeadIntoABufferArgument) {
  if (isGpu()) GTEST_SKIP() << "it has no system SVM";
  const GuardedArray<int> memory(1024);
  const Program program(R"(
      kernel void k(global int* values, ulong address) {
        const int i = get_global_id(0);
        values[i] = 1;
        ((global int*)address)[i] = 2;
        values[i] += 10;
      })");
  program.run("k", {.global = {1024}}, memory.buffer(), reinterpret_cast<cl_ulong>(memory.data()));
  EXPECT_THAT(std::vector(memory.begin(), memory.end()), Each(12));
}

TEST(SystemPointers, LetAKernelWaitForTheHost) {
  if (isGpu()) GTEST_SKIP() << "it has no system SVM";
  std::atomic<int> flag = 1;
  const Kernel kernel = Program(R"(
      kernel void k(ulong address) {
        while (!atomic_load_explicit((global atomic_int*)address, memory_order_acquire,
                                     memory_scope_all_svm_devices)) {}
      })",
                                kOpenCl3)
                            .kernel("k")
                            .set(reinterpret_cast<cl_ulong>(&flag));
  for (int launch = 0; launch < 5; ++launch) {
    kernel.run({.global = {1}});
  }

  flag = 0;
  const auto event = kernel.enqueue({.global = {1}});
  EXPECT_GT(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
  flag = 1;
  check(clFinish(queue()));
}

// With HEDDLE_SPECIALIZE=eager, each launch below runs in a shared object of its own.
TEST(Variables, MayPointToEachOther) {
  const Buffer<int> out(1);
  Program(R"(
    typedef struct Node { global struct Node* next; int value; } Node;
    extern global Node second;
    global Node alone = {&alone, 1}, first = {&second, 20};
    global Node second = {&first, 300};
    kernel void k(global int* out) {
      *out = alone.next->value + first.next->next->value + first.next->value;
    })",
          kOpenCl3)
      .run("k", {.global = {1}}, out);
  EXPECT_EQ(out.read().front(), 321);
}

TEST(Constants, HaveOneAddressInEveryVariant) {
  const Program program(R"(
      constant int table[4] = {10, 20, 30, 40}, other[2] = {1, 2};
      constant char* constant names[2] = {"warp", "weft"};
      constant int* global cursor = table + 1;
      constant int* global kept;
      constant char* global name;
      constant char* global literal;
      constant char* word(void) { return "loom"; }

      kernel void keep(void) { kept = other + 1, name = names[1], literal = word(); }
      kernel void compare(global int* out) {
        out[0] = cursor - table;
        out[1] = kept == other + 1;
        out[2] = name == names[1];
        out[3] = literal == word();
      })",
                        kOpenCl3);
  const Buffer<int> out(4);
  program.run("keep", {.global = {1}});
  program.run("compare", {.global = {1}}, out);
  EXPECT_THAT(out.read(), Each(1));
}

TEST(GenericPointers, StoreTheLowBitsOfAFloat) {
  const Buffer<int> out(2);
  Program(R"(kernel void k(global int* out, global int* in) {
    ushort own[4] = {0};
    ushort* place = in[1] ? (ushort*)out : (ushort*)own + in[2];
    *place = as_uint(as_float(in[0]) * 2);
    out[1] = own[in[2]];
  })",
          kOpenCl3)
      .run("k", {.global = {1}}, out, Buffer<int>{0x3F801234, 1, 0});
  EXPECT_EQ(out.read(), (std::vector{0x1234, 0}));
}

TEST(GenericPointers, EndAListInLocalMemoryWithNull) {
  const Buffer<int> values{0, 5, 0, 7};
  Program(R"(
    typedef struct Node { struct Node* next; int value; } Node;
    kernel void k(global int* values, int n) {
      local Node nodes[16];
      Node* head = NULL;
      #pragma nounroll
      for (int i = 0; i < n; ++i) {
        if (values[i] == 0) continue;
        nodes[i].value = values[i];
        nodes[i].next = head;
        head = &nodes[i];
      }
      #pragma nounroll
      for (Node* node = head; node != NULL; node = node->next) values[0] += node->value;
    })",
          kOpenCl3)
      .run("k", {.global = {1}, .local = {1}}, values, 4);
  EXPECT_EQ(values.read().front(), 12);
}

TEST(Handles, TravelInAStructThroughARealCall) {
  std::string steps;
  std::string calls;
  for (int step = 0; step < 40; ++step) {
    steps += "s.x = s.x * 3 + (s.x >> 2) + i;";
    calls += "s = advance(s, get_global_id(0));";
  }
  const Buffer<cl_uint> out(32);
  Program(
      "typedef struct { clk_event_t event; uint x; } S;"
      "__attribute__((noinline)) S advance(S s, int i) {" +
          steps +
          "return s; }"
          "kernel void k(global uint* out) { S s; s.event = CLK_NULL_EVENT; s.x = 0;" +
          calls + "out[get_global_id(0)] = s.x; }",
      "-cl-std=CL2.0")
      .run("k", {.global = {32}}, out);
  EXPECT_EQ(out.read(), tabulate(32, [](cl_uint index) {
              cl_uint x = 0;
              for (int step = 0; step < 40 * 40; ++step) {
                x = (x * 3) + (x >> 2) + index;
              }
              return x;
            }));
}

TEST(GenericPointers, GiveALongStructToAGlobalOne) {
  const auto values = tabulate(64, [](int index) { return index + 1; });
  const Buffer<int> out(64);
  Program(R"(
    typedef struct { int values[64]; } Long;
    kernel void k(global Long* out, global Long* in, local Long* spare, int isGlobal) {
      const Long* from = isGlobal ? (const Long*)in : (const Long*)spare;
      const Long copy = *from;
      *out = copy;
    })",
          kOpenCl3)
      .run("k", {.global = {1}}, out, Buffer<int>(values), Local{256}, 1);
  EXPECT_EQ(out.read(), values);
}

TEST(LongVectors, AreLoadedBeforeTheirMemoryChanges) {
  const auto first = tabulate(64, [](cl_long index) { return index; });
  const std::vector<cl_long> second(64, -1);
  const Buffer<cl_long> a(first);
  const Buffer<cl_long> b(second);
  Program(R"(kernel void k(global long16* a, global long16* b) {
    const int i = get_global_id(0);
    const long16 kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  })")
      .run("k", {.global = {4}}, a, b);
  EXPECT_EQ(a.read(), second);
  EXPECT_EQ(b.read(), first);
}

TEST(Pointers, ToALocalArrayMayPassThroughARelaxedAtomic) {
  const Buffer<int> out(64);
  Program(R"(
    kernel void k(global int* out, global atomic_ulong* shared) {
      local int array[64];
      const int id = get_local_id(0);
      local int* same = (local int*)atomic_fetch_add_explicit(shared, 0UL, memory_order_relaxed);
      out[id] = 2;
      if (same) { array[id] = 1; same[id] = 2; out[id] = array[id]; }
      atomic_exchange_explicit(shared, (ulong)array, memory_order_relaxed);
    })",
          kOpenCl3)
      .run("k", {.global = {64}, .local = {64}}, out, Buffer<cl_ulong>(1));
  EXPECT_THAT(out.read(), testing::Each(2));
}

}  // namespace
}  // namespace heddle::test
