#include <gmock/gmock.h>

#include <cstring>

#include "support/opencl.h"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr cl_queue_properties kOnDevice =
    CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
constexpr int kEnqueueFailure = -101;

Owned<cl_command_queue> makeQueue(cl_queue_properties bits, cl_uint size = 1 << 24, int side = 0) {
  const std::array<cl_queue_properties, 5> properties{CL_QUEUE_PROPERTIES, bits, CL_QUEUE_SIZE,
                                                      size, 0};
  return create(clCreateCommandQueueWithProperties, context(), device(side), properties.data());
}

// Runs on the second device, if there are two. `body` sees `q`, `out` and its id `i`.
struct Parent {
  std::string body;
  std::size_t items = 1;
  std::size_t results = 1;
  cl_uint queueSize = 1 << 24;
  std::string declarations;
  std::string options;
  cl_int status = CL_COMPLETE;
};

std::vector<int> run(const Parent& parent) {
  const Program program(
      R"(
    #define NO_WAIT CLK_ENQUEUE_FLAGS_NO_WAIT
    #define WAIT CLK_ENQUEUE_FLAGS_WAIT_KERNEL
    #define ONE ndrange_1D(1)
    )" + parent.declarations +
          "\nkernel void parent(queue_t q, global int* out) { int i = get_global_id(0); " +
          parent.body + " }",
      "-cl-std=CL3.0 " + parent.options);
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "parent");

  const auto onDevice = makeQueue(kOnDevice | CL_QUEUE_ON_DEVICE_DEFAULT, parent.queueSize, 1);
  const Buffer<int> out(parent.results);
  const auto event =
      program.kernel("parent").set(onDevice, out).enqueue({.global = {parent.items}}, queue(1));
  check(clFinish(queue(1)));
  EXPECT_EQ(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), parent.status);
  return out.read();
}

TEST(Enqueue, GivesEachChildWhatItCaptured) {
  const std::vector<int> out = run({.body = R"(
    struct { char tag; long16 wide; } captured = {3, (long16)(i)};
    if (i % 2 == 0) enqueue_kernel(q, NO_WAIT, ndrange_1D(2 * i, 4, 2), ^{
      out[get_global_id(0)] = captured.tag * captured.wide.sf + get_group_id(0);
    });
    captured.tag = 0;)",
                                    .items = 100,
                                    .results = 200});
  for (int index = 0; index < 200; ++index) {
    EXPECT_EQ(out[index], 3 * (index / 4 * 2) + index % 4 / 2);
  }
}

TEST(Enqueue, RunsALargeChildInThreeDimensions) {
  EXPECT_THAT(run({.body = R"(
    size_t offset[] = {1, 2, 3}, size[] = {70, 30, 11}, group[] = {16, 4, 2};
    enqueue_kernel(get_default_queue(), WAIT, ndrange_3D(offset, size, group), ^{
      out[get_global_linear_id()] += get_work_dim() + get_global_offset(2) + get_enqueued_local_size(0);
    });)",
                   .results = 70 * 30 * 11}),
              Each(22));
}

TEST(Enqueue, RunsAChildWhoseIdsNeedMoreThan32Bits) {
  EXPECT_THAT(run({.body = R"(
    enqueue_kernel(q, WAIT, ndrange_1D((5UL << 32) - 2, 4, 2), ^{
      out[get_global_linear_id()] = get_global_id(0) >> 32;
    });)",
                   .results = 4}),
              ElementsAre(4, 4, 5, 5));
}

TEST(Enqueue, GivesLocalMemory) {
  EXPECT_THAT(run({.body = R"(
    enqueue_kernel(q, WAIT, ndrange_1D(400, 100), ^(local void* first, local void* second) {
      local int* up = first;
      local int* down = second;
      int id = get_local_id(0);
      up[id] = id;
      down[99 - id] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = up[(id + 7) % 100] + down[(id + 7) % 100];
    }, 400u, 400u);)",
                   .results = 400}),
              Each(99));
}

TEST(Enqueue, WaitsForTheParentWhenAsked) {
  EXPECT_THAT(run({.body = R"(
    int flags = i % 2 ? WAIT : CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP;
    enqueue_kernel(q, flags, ONE, ^{ out[i] *= 2; });
    out[i] = 21;)",
                   .items = 5000,
                   .results = 5000}),
              Each(42));
}

TEST(Enqueue, NestsWideAndDeep) {
  EXPECT_THAT(
      run({.body = "tree(out, 13); chain(out + 1, 20000);", .results = 2, .declarations = R"(
    void tree(global int* leaves, int depth) {
      if (depth == 0) { atomic_inc(leaves); return; }
      enqueue_kernel(get_default_queue(), NO_WAIT, ndrange_1D(2), ^{ tree(leaves, depth - 1); });
    }
    void chain(global int* links, int left) {
      ++*links;
      if (left > 1) enqueue_kernel(get_default_queue(), WAIT, ONE, ^{ chain(links, left - 1); });
    })"}),
      ElementsAre(1 << 13, 20000));
}

TEST(Enqueue, RunsAMillionChildrenThroughASmallQueue) {
  if (isGpu(1)) GTEST_SKIP() << "no child runs before its parent ends";
  const std::vector<int> out = run({.body = "enqueue_kernel(q, NO_WAIT, ONE, ^{ ++out[i]; });",
                                    .items = 1'000'000,
                                    .results = 1'000'000,
                                    .queueSize = 16 << 10});
  EXPECT_EQ(std::ranges::count(out, 1), 1'000'000);
}

TEST(Enqueue, OrdersChildrenByEvents) {
  // An event ends only after its kernel's own children have.
  EXPECT_THAT(run({.body = R"(
    global int* digits = out + i;
    clk_event_t gate = create_user_event(), first, marker;
    enqueue_kernel(q, NO_WAIT, ONE, 1, &gate, &first, ^{
      *digits = *digits * 10 + 2;
      enqueue_kernel(q, WAIT, ONE, ^{ *digits = *digits * 10 + 3; });
    });
    enqueue_marker(q, 1, &first, &marker);
    enqueue_kernel(q, NO_WAIT, ONE, 1, &marker, NULL, ^{ *digits = *digits * 10 + 4; });
    enqueue_kernel(q, WAIT, ONE, ^{
      *digits = 1;
      set_user_event_status(gate, CL_COMPLETE);
      release_event(gate);
    });
    release_event(first);
    release_event(marker);)",
                   .items = 300,
                   .results = 300}),
              Each(1234));
}

TEST(Enqueue, CountsReferencesToEvents) {
  EXPECT_THAT(run({.body = R"(
    clk_event_t event = CLK_NULL_EVENT;
    out[0] = is_valid_event(event);
    event = create_user_event();
    retain_event(event);
    release_event(event);
    out[1] = is_valid_event(event);
    set_user_event_status(event, CL_COMPLETE);
    release_event(event);
    out[2] = is_valid_event(create_user_event()) + is_valid_event(event);
    out[3] = q == get_default_queue() && q != CLK_NULL_QUEUE && q != 0;)",
                   .results = 4}),
              ElementsAre(0, 1, 1, 1));
}

TEST(Enqueue, CapturesDurations) {
  const std::vector<int> halves = run({.body = R"(
    clk_event_t event;
    enqueue_kernel(q, WAIT, ndrange_1D(1000), 0, NULL, &event, ^{
      enqueue_kernel(q, WAIT, ONE, ^{ atomic_inc(out + 4); });
    });
    capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, out);
    release_event(event);)",
                                       .results = 5});
  std::array<cl_ulong, 2> durations{};
  std::memcpy(durations.data(), halves.data(), sizeof durations);
  EXPECT_GT(durations[0], 0);
  EXPECT_GT(durations[1], durations[0]);
}

TEST(Enqueue, CapturesTheDurationsOfAnEndedEventAtOnce) {
  EXPECT_EQ(run({.body = R"(
    clk_event_t event;
    enqueue_kernel(q, WAIT, ndrange_1D(1000), 0, NULL, &event, ^{ atomic_inc(out + 5); });
    enqueue_kernel(q, WAIT, ONE, 1, &event, NULL, ^{
      capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, out);
      out[4] = ((global ulong*)out)[1] != 0;
      release_event(event);
    });)",
                 .results = 6})[4],
            1);
}

TEST(Enqueue, FailsTheCommandIfAnAwaitedEventFailsOrIsNeverSet) {
  for (const std::string ending : {"set_user_event_status(gate, -7);", ""}) {
    EXPECT_THAT(run({.body = R"(
      clk_event_t gate = create_user_event();
      enqueue_kernel(q, WAIT, ONE, 1, &gate, NULL, ^{ out[0] = 1; });)" +
                             ending,
                     .status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}),
                Each(0));
  }
}

TEST(Enqueue, ReturnsErrorsToTheKernel) {
  Parent parent{.body = R"(
    clk_event_t none = CLK_NULL_EVENT;
    out[0] = enqueue_kernel(CLK_NULL_QUEUE, WAIT, ONE, ^{});
    out[1] = enqueue_kernel(q, WAIT, ndrange_1D(1 << 20, 1 << 20), ^{});
    out[2] = enqueue_kernel(q, WAIT, ONE, 1, &none, NULL, ^{});
    out[3] = enqueue_kernel(q, WAIT, ONE, ^(local void* memory){}, 0u);
    out[4] = enqueue_kernel(q, WAIT, ONE, ^(local void* memory){}, 1u << 30);
    while ((out[5] = enqueue_kernel(q, WAIT, ONE, ^{})) == CLK_SUCCESS) {})",
                .results = 6,
                .queueSize = 16 << 10};
  EXPECT_THAT(run(parent), Each(kEnqueueFailure));
  parent.options = "-g";
  EXPECT_THAT(run(parent), ElementsAre(-102, -160, -57, -51, -5, -161));
}

TEST(Enqueue, AnswersQueriesAboutABlock) {
  const std::vector<int> out = run({.body = R"(
    void (^block)(void) = ^{ out[4] = get_max_sub_group_size(); out[5] = get_num_sub_groups(); };
    ndrange_t range = ndrange_1D(200, 100);
    out[0] = get_kernel_work_group_size(block);
    out[1] = get_kernel_preferred_work_group_size_multiple(block);
    out[2] = get_kernel_max_sub_group_size_for_ndrange(range, block);
    out[3] = get_kernel_sub_group_count_for_ndrange(range, block);
    enqueue_kernel(q, WAIT, range, block);)",
                                    .results = 6});
  EXPECT_EQ(out[0], info<std::size_t>(clGetDeviceInfo, device(1), CL_DEVICE_MAX_WORK_GROUP_SIZE));
  EXPECT_GT(out[1], 0);
  EXPECT_EQ(out[2], out[4]);
  EXPECT_EQ(out[3], out[5]);
}

TEST(Enqueue, SharesProgramVariablesAndPrintfWithChildren) {
  testing::internal::CaptureStdout();
  run({.body = R"(shared = 5; enqueue_kernel(q, WAIT, ONE, ^{ printf("child %d", shared); });)",
       .declarations = "global int shared;"});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "child 5");
}

TEST(DeviceQueue, HasOneDefaultWhileTheApplicationHoldsIt) {
  const auto currentDefault = [] {
    return info<cl_command_queue>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE_DEFAULT);
  };
  {
    const auto first = makeQueue(kOnDevice | CL_QUEUE_ON_DEVICE_DEFAULT, 1 << 16);
    const auto again = makeQueue(kOnDevice | CL_QUEUE_ON_DEVICE_DEFAULT);
    EXPECT_EQ(again.get(), first.get());
    EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, again, CL_QUEUE_SIZE), 1 << 16);

    const auto other = makeQueue(kOnDevice);
    EXPECT_EQ(currentDefault(), first.get());
    check(clSetDefaultDeviceCommandQueue(context(), device(), other));
    EXPECT_EQ(currentDefault(), other.get());
  }
  EXPECT_EQ(currentDefault(), nullptr);
}

TEST(DeviceQueue, IsNoQueueForTheHost) {
  const auto onDevice = makeQueue(kOnDevice);
  EXPECT_EQ(clEnqueueBarrier(onDevice), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clFinish(onDevice), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), queue()), CL_INVALID_COMMAND_QUEUE);

  const Kernel kernel = Program("kernel void k(queue_t q) {}", "-cl-std=CL2.0").kernel("k");
  cl_command_queue onHost = queue();
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_command_queue), &onHost), CL_INVALID_DEVICE_QUEUE);
}

}  // namespace
}  // namespace heddle::test
