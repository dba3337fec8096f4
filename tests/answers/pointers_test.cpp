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

TEST(SystemPointers, MayLeadToRowsWithUnreadablePagesBetween) {
  if (isGpu()) GTEST_SKIP() << "it has no system SVM";
  const int page = getpagesize() / static_cast<int>(sizeof(int));
  const GuardedArray<int> rows(std::size_t{16} * page);
  for (int row = 0; row < 8; ++row) {
    rows[(((2 * row) + 1) * page) - 1] = row;
    ASSERT_EQ(mprotect(&rows[(std::size_t{2} * row + 1) * page], getpagesize(), PROT_NONE), 0);
  }

  const Buffer<int> out(32);
  Program(R"(
    __attribute__((reqd_work_group_size(4, 8, 1))) kernel void k(global int* out, ulong rows) {
      const size_t x = get_local_id(0), y = get_local_id(1);
      out[y * 4 + x] = ((global const int*)rows)[y * 2 * PAGE + PAGE - 7 + 2 * x];
    })",
          "-DPAGE=" + std::to_string(page))
      .run("k", {.global = {4, 8}, .local = {4, 8}}, out, reinterpret_cast<cl_ulong>(rows.data()));
  EXPECT_EQ(out.read(), tabulate(32, [](int id) { return id % 4 == 3 ? id / 4 : 0; }));
}

TEST(Pointers, ToOneBufferMayCountElementsOfDifferentTypes) {
  const Buffer<int> out(64);
  Program(R"(
    kernel void k(global int* out, global const uchar* in) {
      const size_t id = get_global_id(0);
      out[id] = ((global const uchar4*)in)[id][in[id] & 3];
    })")
      .run("k", {.global = {64}}, out,
           Buffer(tabulate(256, [](int i) { return static_cast<cl_uchar>(i); })));
  EXPECT_EQ(out.read(), tabulate(64, [](int id) { return (4 * id) + (id % 4); }));
}

TEST(Pointers, KeepTheirMeaningBetweenLocalAndGenericMemory) {
  for (const std::string steps : {
           "int* p = l.a + 1 + *out; *p = p - l.a + 4;",
           "int other = 0, &r = other; int& same = true ? l.a[1] : r; same = 5;",
           "int&& same = static_cast<int&&>(l.a[1]); same = 5;",
           "local Base* base = &l; static_cast<Derived*>(base)->a[1] = 5;",
           "Base* base = &l; ((local Derived*)base)->a[1] = 5;",
           "int (Derived::*member)[2] = &Derived::a; auto p = &(l.*member); (*p)[1] = 5;",
           R"(int z[2] = {2, 3};
              l.a[1] = [=] { int s = 0; for (auto p = z; p != z + 2; ++p) s += *p; return s; }();)",
       }) {
    const Buffer<int> out(1);
    Program(
        "struct Base { int b; }; struct Derived : Base { int a[2]; };"
        "kernel void k(global int* out) { local Derived l; l.a[1] = 0;" +
            steps + "*out = l.a[1]; }",
        "-cl-std=CLC++2021")
        .run("k", {.global = {1}}, out);
    EXPECT_EQ(out.read()[0], 5) << steps;
  }
}

TEST(Pointers, ToLocalMemoryAreAlignedForTheirType) {
  const Program program(R"(
    typedef struct __attribute__((aligned(512))) { int values[128]; } Row;
    kernel void k(global int* out, local int* before, local Row* row, local int* after) {
      *before = *after = 1;
      for (int i = 0; i < 128; ++i) row->values[i] = 5 + i;
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = *(local int*)((size_t)&row->values[*out + 100] & ~511UL) + *before + *after;
    })");
  for (const std::size_t size : {4, 132, 260, 388}) {
    const Buffer<int> out(1);
    program.run("k", {.global = {1}}, out, Local{size}, Local{512}, Local{4});
    EXPECT_EQ(out.read()[0], 7) << size;
  }
}

TEST(Pointers, ToPrivateMemoryMayReachAnAtomicThatNeverRuns) {
  const Buffer<float> out(1);
  Program(R"(
    void add(float* sum, bool isOwn) {
      if (isOwn) *sum += 5; else atomic_fetch_add((atomic_float*)sum, 5);
    }
    kernel void k(global float* out, int one) {
      float sums[4] = {1, 2, 3, 4};
      add(sums + one, one);
      *out = sums[one * one];
    })",
          kOpenCl3)
      .run("k", {.global = {1}}, out, 1);
  EXPECT_EQ(out.read()[0], 7);
}

TEST(Pointers, ToANewObjectMayLeadIntoABuffer) {
  for (const std::string store :
       {"new (chain + j) Link(make(value));", "new (chain + j) Holder(value);",
        "(*new (chain + j) auto(setter()))(value);",
        "auto link = new (chain + j) Link; link->value = value;"}) {
    const Buffer<int> chain(4000);
    Program(R"(
      struct Link { int value, next; };
      Link make(int value) {
        Link link{};
        for (private int* p = &link.value; p != &link.next; ++p) *p = value;
        return link;
      }
      auto setter() { int z[2] = {}; return [z](int x) mutable { auto p = z; *p = x; }; }
      struct Holder { Link link; Holder(int value) : link(make(value)) {} };
      void* operator new(size_t, void* place) { return place; }
      kernel void k(global Link* chain, int count) {
        for (int j = 1; j < count; ++j) {
          const int value = sqrt((chain[j - 1].value + 1.0f) * (chain[j - 1].value + 1)) + 0.5f;)" +
                store + "}}",
            "-cl-std=CLC++2021")
        .run("k", {.global = {1}}, chain, 2000);
    EXPECT_EQ(chain.read()[3998], 1999) << store;
  }
}

}  // namespace
}  // namespace heddle::test
