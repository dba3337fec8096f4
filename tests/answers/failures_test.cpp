// A launch that could not run must not pass for one that did.
#include <sys/resource.h>

#include <fstream>

#include "answers/answers.h"

namespace heddle::test {
namespace {

class LaunchWithoutMemory : public testing::Test {
 protected:
  // A launch with small groups runs first, so that the limit leaves room for all but large ones.
  void SetUp() override {
    getrlimit(RLIMIT_AS, &original_);
    if (isGpu()) GTEST_SKIP() << "its private memory is not the host's";
    kernel_.run({.global = {1}, .local = {1}});
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{(pages * getpagesize()) + (400 << 20), original_.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
    launch_ = kernel_.enqueue({.global = {64}, .local = {64}}, queue_);
  }

  void TearDown() override { setrlimit(RLIMIT_AS, &original_); }

  cl_int read(cl_bool isBlocking, cl_event* event = nullptr) {
    return clEnqueueReadBuffer(queue_, out_, isBlocking, 0, sizeof first_, &first_, 0, nullptr,
                               event);
  }

  const Owned<cl_command_queue> queue_ = create(clCreateCommandQueue, context(), device(), 0);
  const Buffer<int> out_{std::vector<int>(64)};
  const Kernel kernel_ = Program(R"(
      kernel void k(global int* out) {
        int large[3000000];
        const int l = get_local_id(0);
        large[out[l] & 0xFF00] = l;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = large[0] + 1;
      })")
                             .kernel("k")
                             .set(out_);
  Owned<cl_event> launch_;
  int first_ = 0;
  rlimit original_{};
};

TEST_F(LaunchWithoutMemory, FailsFinishOnce) {
  EXPECT_EQ(clFinish(queue_), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue_), CL_SUCCESS);
  EXPECT_EQ(read(CL_TRUE), CL_SUCCESS);
}

TEST_F(LaunchWithoutMemory, FailsReadsUntilTheApplicationMovesOn) {
  EXPECT_EQ(read(CL_TRUE), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(read(CL_TRUE), CL_OUT_OF_RESOURCES);
  kernel_.enqueue({.global = {1}, .local = {1}}, queue_);
  EXPECT_EQ(read(CL_TRUE), CL_SUCCESS);
  EXPECT_EQ(first_, 1);
}

TEST_F(LaunchWithoutMemory, FailsTheEventOfALaterCommand) {
  cl_event event = nullptr;
  kernel_.enqueue({.global = {1}, .local = {1}}, queue_);
  check(read(CL_FALSE, &event));
  const Owned later(event);
  EXPECT_EQ(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(info<cl_int>(clGetEventInfo, launch_, CL_EVENT_COMMAND_EXECUTION_STATUS),
            CL_OUT_OF_RESOURCES);
}

}  // namespace
}  // namespace heddle::test
