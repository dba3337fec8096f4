// Buffers, transfers and shared memory.
#include <array>
#include <random>
#include <set>

#include "api/helpers.h"

namespace heddle::test {
namespace {

using Size3 = std::array<std::size_t, 3>;

Owned<cl_mem> subBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_region region) {
  return create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

int* mapInts(cl_mem buffer, cl_map_flags flags, std::size_t first, std::size_t count) {
  cl_int code = CL_SUCCESS;
  void* pointer = clEnqueueMapBuffer(queue(), buffer, CL_TRUE, flags, first * sizeof(int),
                                     count * sizeof(int), 0, nullptr, nullptr, &code);
  check(code);
  return static_cast<int*>(pointer);
}

TEST(Memory, CreationChecksItsArguments) {
  int host = 0;
  const auto codeFor = [](cl_mem_flags flags, std::size_t size, void* pointer) {
    return codeOfCreate(clCreateBuffer, context(), flags, size, pointer);
  };
  EXPECT_EQ(codeFor(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(codeFor(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(codeFor(0, 4, &host), CL_INVALID_HOST_PTR);
  EXPECT_EQ(codeFor(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(codeFor(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
}

TEST(Memory, ASmallBufferStartsAsZeros) {
  for (int round = 0; round < 10; ++round) {
    const auto buffer = create(clCreateBuffer, context(), 0, 256, nullptr);
    int* values = mapInts(buffer, CL_MAP_READ | CL_MAP_WRITE, 0, 64);
    EXPECT_EQ(std::count(values, values + 64, 0), 64);
    std::fill_n(values, 64, 1);
  }
}

TEST(Memory, SubBuffersInheritAndShare) {
  const auto parent =
      create(clCreateBuffer, context(), CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 1024, nullptr);
  const auto part = subBuffer(parent, 0, {128, 256});
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  EXPECT_EQ(mapInts(part, CL_MAP_READ, 0, 1), mapInts(parent, CL_MAP_READ, 32, 1));
  EXPECT_EQ(codeOf([&] { mapInts(part, CL_MAP_WRITE, 0, 1); }), CL_INVALID_OPERATION);

  EXPECT_EQ(codeOf([&] { subBuffer(parent, CL_MEM_READ_WRITE, {0, 4}); }), CL_INVALID_VALUE);
  EXPECT_EQ(codeOf([&] { subBuffer(parent, 0, {4, 4}); }), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(codeOf([&] { subBuffer(parent, 0, {128, SIZE_MAX - 64}); }), CL_INVALID_VALUE);
  EXPECT_EQ(codeOf([&] { subBuffer(part, 0, {0, 4}); }), CL_INVALID_MEM_OBJECT);
}

TEST(Memory, MappingsAreCountedAndChecked) {
  const Buffer<int> buffer(100);
  int* written = mapInts(buffer, CL_MAP_WRITE, 10, 10);
  written[3] = 42;
  EXPECT_EQ(codeOf([&] { mapInts(buffer, CL_MAP_WRITE, 15, 10); }), CL_INVALID_OPERATION);
  EXPECT_EQ(mapInts(buffer, CL_MAP_WRITE, 20, 10), written + 10);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 2);

  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), buffer, written, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), buffer, written, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(buffer.read()[13], 42);
}

TEST(Memory, HostMemoryMayHaveAnyAlignment) {
  const Program program("kernel void k(global float4* v) { v[get_global_id(0)] += 1.0f; }");
  std::vector<float> host(401, 2.0F);
  const auto buffer = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 1600, &host[1]);
  program.run("k", {.global = {100}}, buffer);

  std::vector<float> expected(401, 3.0F);
  expected[0] = 2.0F;
  EXPECT_EQ(host, expected);
}

TEST(Memory, LargeCopiesAndFillsAreExact) {
  constexpr std::size_t kCount = 1'000'003;
  std::vector<int> expected = iota(kCount);
  const Buffer<int> source(expected);
  const Buffer<int> target(kCount);
  check(clEnqueueCopyBuffer(queue(), source, target, 0, 0, kCount * 4, 0, nullptr, nullptr));

  const std::array pattern{7, -8};
  check(clEnqueueFillBuffer(queue(), target, &pattern, 8, 800, 3'000'008, 0, nullptr, nullptr));
  for (std::size_t index = 200; index < 200 + 750'002; ++index) {
    expected[index] = pattern[index % 2];
  }
  EXPECT_TRUE(target.read() == expected);
}

TEST(Memory, EqualLargeBuffersStartInDifferentCacheSets) {
  std::set<std::uintptr_t> offsets;
  for (int count = 0; count < 8; ++count) {
    const auto buffer = create(clCreateBuffer, context(), 0, 4 << 20, nullptr);
    const auto address = reinterpret_cast<std::uintptr_t>(mapInts(buffer, CL_MAP_READ, 0, 1));
    EXPECT_EQ(address % 128, 0);
    offsets.insert(address % 4096);
  }
  EXPECT_EQ(offsets.size(), 8);
}

TEST(Memory, RectangularCopiesFailExactlyWhenTheyOverlap) {
  constexpr std::size_t kRow = 8;
  constexpr std::size_t kSlice = 64;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto pick = [&](std::size_t least) {
    return Size3{least + (random() % 4), least + (random() % 4), least + (random() % 4)};
  };
  const auto bytesOf = [&](Size3 origin, Size3 region) {
    std::vector<std::size_t> bytes(region[0] * region[1] * region[2]);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      const std::size_t row = index / region[0];
      bytes[index] = origin[0] + (index % region[0]) + ((origin[1] + (row % region[1])) * kRow) +
                     ((origin[2] + (row / region[1])) * kSlice);
    }
    return bytes;
  };

  for (int round = 0; round < 300; ++round) {
    std::vector<cl_uchar> expected(8 * kSlice);
    std::ranges::generate(expected, std::ref(random));
    const Buffer buffer(expected);
    const auto [from, to, region] = std::array{pick(0), pick(0), pick(1)};
    const cl_int code =
        clEnqueueCopyBufferRect(queue(), buffer, buffer, from.data(), to.data(), region.data(),
                                kRow, kSlice, kRow, kSlice, 0, nullptr, nullptr);

    const auto sources = bytesOf(from, region);
    const auto targets = bytesOf(to, region);
    const bool overlaps = std::ranges::find_first_of(sources, targets) != sources.end();
    ASSERT_EQ(code, overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    for (std::size_t index = 0; !overlaps && index < sources.size(); ++index) {
      expected[targets[index]] = expected[sources[index]];
    }
    ASSERT_EQ(buffer.read(), expected);
  }
}

TEST(Memory, SizesThatOverflowAreRefused) {
  const Buffer<int> buffer(16);
  int host = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, SIZE_MAX, 2, &host, 0, nullptr, nullptr),
            CL_INVALID_VALUE);

  const Size3 zero{};
  const Size3 far{0, std::size_t{1} << 62, 0};
  const Size3 region{4, 1, 1};
  EXPECT_EQ(clEnqueueReadBufferRect(queue(), buffer, CL_TRUE, far.data(), zero.data(),
                                    region.data(), 4, 0, 0, 0, &host, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST(Memory, ABufferLivesUntilItsLastCommandEnds) {
  const auto gate = create(clCreateUserEvent, context());
  std::atomic<bool> isDestroyed = false;
  {
    const Buffer<int> buffer(64);
    const auto note = [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    check(clSetMemObjectDestructorCallback(buffer, note, &isDestroyed));
    Program(affineSource(3)).kernel("k").set(buffer).enqueue({.global = {64}}, queue(), {gate});
  }
  EXPECT_FALSE(isDestroyed);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_TRUE(isDestroyed);
}

TEST(SharedMemory, KernelsFollowPointersIntoAnyMemory) {
  const Program program(R"(
      typedef struct Node { global struct Node* next; int value; } Node;
      kernel void sum(global Node* first) {
        for (global Node* node = first->next; node; node = node->next) first->value += node->value;
      })",
                        "-cl-std=CL3.0");
  struct Node {
    Node* next;
    int value;
  };
  Node onStack{nullptr, 100};
  auto* shared = static_cast<Node*>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
  shared[0] = {&shared[1], 1};
  shared[1] = {&onStack, 10};
  Node head{shared, 1000};

  const Kernel kernel = program.kernel("sum");
  for (Node* first : {shared, &head}) {
    check(clSetKernelArgSVMPointer(kernel, 0, first));
    kernel.run({.global = {1}});
  }
  EXPECT_EQ(shared[0].value, 111);
  EXPECT_EQ(head.value, 1221);
  clSVMFree(context(), shared);
}

TEST(SharedMemory, AKernelMayWaitForTheHost) {
  const Program program(R"(
      kernel void k(global atomic_int* flags) {
        while (atomic_load_explicit(flags, memory_order_acquire, memory_scope_all_devices) == 0) {}
      })",
                        "-cl-std=CL3.0");
  void* memory = clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
  const std::atomic_ref flag(*static_cast<int*>(memory));
  const Kernel kernel = program.kernel("k");
  check(clSetKernelArgSVMPointer(kernel, 0, memory));

  // Quick launches must not lead the driver to run the last one inside the call that enqueues it.
  for (const int initial : {1, 1, 1, 1, 0}) {
    flag = initial;
    const auto launch = kernel.enqueue({.global = {1}});
    flag = 1;
    EXPECT_EQ(waitFor(launch), CL_SUCCESS);
  }
  clSVMFree(context(), memory);
}

// Both sides add 1 and take it away again, so a lost update shows as a remainder.
template <typename Real>
Real remainderOfSharedUpdates(const std::string& type) {
  const Program program(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(global ATOMIC* sum) {
        atomic_fetch_add_explicit(sum, 1, memory_order_relaxed, memory_scope_all_devices);
        atomic_fetch_sub_explicit(sum, 1, memory_order_relaxed, memory_scope_all_devices);
      })",
                        "-cl-std=CL3.0 -D ATOMIC=atomic_" + type);
  void* memory = clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0);
  const std::atomic_ref sum(*static_cast<Real*>(memory));
  sum = 0;
  const Kernel kernel = program.kernel("k");
  check(clSetKernelArgSVMPointer(kernel, 0, memory));

  const auto launch = kernel.enqueue({.global = {1 << 18}});
  while (info<cl_int>(clGetEventInfo, launch, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) {
    for (const Real step : {1, -1}) {
      for (Real old = sum; !sum.compare_exchange_weak(old, old + step);) {
      }
    }
  }
  const Real remainder = sum;
  clSVMFree(context(), memory);
  return remainder;
}

TEST(SharedMemory, FloatingPointAtomicsAreAtomicWithTheHosts) {
  EXPECT_EQ(static_cast<float>(remainderOfSharedUpdates<_Float16>("half")), 0);
  EXPECT_EQ(remainderOfSharedUpdates<float>("float"), 0);
  EXPECT_EQ(remainderOfSharedUpdates<double>("double"), 0);
}

TEST(SharedMemory, CommandsStayInsideTheAllocation) {
  auto* values = static_cast<int*>(clSVMAlloc(context(), 0, 40, 4096));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values) % 4096, 0);
  const int seven = 7;
  std::vector<int> copy(11);

  EXPECT_EQ(clEnqueueSVMMemFill(queue(), values, &seven, 4, 44, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue(), CL_TRUE, values, values + 1, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  check(clEnqueueSVMMemFill(queue(), values, &seven, 4, 40, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, copy.data(), values, 40, 0, nullptr, nullptr));
  EXPECT_EQ(std::ranges::count(copy, 7), 10);

  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
  void* pointer = values;
  check(clEnqueueSVMFree(queue(), 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
}

TEST(SharedMemory, UnifiedAllocationsAreDescribedAndFreedAfterUse) {
  const auto allocate = extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL");
  const auto describe = extension<clGetMemAllocInfoINTEL_fn>("clGetMemAllocInfoINTEL");
  const auto setPointer =
      extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL");
  const auto copy = extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL");
  const auto free = extension<clMemBlockingFreeINTEL_fn>("clMemBlockingFreeINTEL");

  constexpr std::size_t kCount = 1 << 20;
  auto* values = static_cast<int*>(allocate(context(), device(), nullptr, kCount * 4, 0, nullptr));
  EXPECT_EQ(info<void*>(describe, context(), values + 5, CL_MEM_ALLOC_BASE_PTR_INTEL), values);
  EXPECT_EQ(info<cl_uint>(describe, context(), values, CL_MEM_ALLOC_TYPE_INTEL),
            CL_MEM_TYPE_DEVICE_INTEL);

  std::vector<int> result(kCount);
  const Kernel kernel = Program(affineSource(3)).kernel("k");
  check(setPointer(kernel, 0, values));
  kernel.enqueue({.global = {kCount}});
  check(copy(queue(), CL_FALSE, result.data(), values, kCount * 4, 0, nullptr, nullptr));
  check(free(context(), values));

  EXPECT_TRUE(result == affineValues(3, kCount));
  EXPECT_EQ(info<cl_uint>(describe, context(), values, CL_MEM_ALLOC_TYPE_INTEL),
            CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(free(context(), values), CL_INVALID_VALUE);
}

TEST(SharedMemory, ABuffersDeviceAddressServesAsAnArgument) {
  constexpr cl_mem_properties kPrivateAddress = 0x5000;
  constexpr cl_mem_info kDeviceAddress = 0x5001;
  const std::array<cl_mem_properties, 3> properties{kPrivateAddress, CL_TRUE, 0};
  const auto buffer =
      create(clCreateBufferWithProperties, context(), properties.data(), 0, 64, nullptr);
  const auto address = info<cl_ulong>(clGetMemObjectInfo, buffer, kDeviceAddress);

  const Kernel kernel = Program(affineSource(3)).kernel("k");
  check(extension<cl_int (*)(cl_kernel, cl_uint, cl_ulong)>("clSetKernelArgDevicePointerEXT")(
      kernel, 0, address + 8));
  kernel.run({.global = {4}});
  EXPECT_EQ(mapInts(buffer, CL_MAP_READ, 0, 16)[5], 10);
  EXPECT_EQ(codeOf([&] { info<cl_ulong>(clGetMemObjectInfo, Buffer<int>(1), kDeviceAddress); }),
            CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace heddle::test
