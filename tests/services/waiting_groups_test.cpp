// Groups that wait for other groups, for other kernels or for the host.
#include <gtest/gtest.h>

#include <atomic>

#include "support/opencl.h"

namespace heddle::test {
namespace {

constexpr std::size_t kWaitingGroupSize = 32;

// A kernel's first launch has no history, and later ones look brief.
constexpr int kWaitingRounds = 10;

Range rangeOfGroups(std::size_t groups) {
  return {.global = {groups * kWaitingGroupSize}, .local = {kWaitingGroupSize}};
}

// Launches it on two queues at once, with `round` from 1 up. Returns each queue's `state`.
std::vector<std::vector<int>> runOnTwoQueues(const std::string& statements, std::size_t groups) {
  const Kernel kernel = Program(
                            "kernel void k(volatile global int* state, int round) {"
                            "  const int group = get_group_id(0), groups = get_num_groups(0);"
                            "  const bool leads = get_local_id(0) == 0;" +
                            statements + "}")
                            .kernel("k");
  const std::vector states{Buffer<int>(groups), Buffer<int>(groups)};
  for (int round = 1; round <= kWaitingRounds; ++round) {
    const auto gate = create(clCreateUserEvent, context());
    for (const int side : {0, 1}) {
      kernel.set(states[side], round).enqueue(rangeOfGroups(groups), queue(side), {gate});
    }
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(queue(0)));
    check(clFinish(queue(1)));
  }
  return {states[0].read(), states[1].read()};
}

TEST(WaitingGroups, MeetAtABarrierOverAllComputeUnits) {
  const auto units = info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS);
  const std::string pollAlone = R"(
    if (leads) {
      atomic_inc(state);
      while (atomic_add(state, 0) < round * groups) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);)";
  const std::string pollTogether = R"(
    local int arrived;
    if (leads) atomic_inc(state);
    do {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (leads) arrived = *state;
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (arrived < round * groups);)";

  for (const std::string& statements : {pollAlone, pollTogether}) {
    for (const std::vector<int>& state : runOnTwoQueues(statements, units)) {
      EXPECT_EQ(state[0], kWaitingRounds * units);
    }
  }
}

TEST(WaitingGroups, EachForTheOneBefore) {
  constexpr std::size_t kGroups = 100;
  for (const std::string wait :
       {"while (state[group - 1] != round) {}",
        "for (uint tries = 0; tries < UINT_MAX && state[group - 1] != round; ++tries) {}"}) {
    const std::string statements = "if (leads && group > 0) " + wait + R"(
      if (leads) atomic_xchg(&state[group], group > 0 ? state[group - 1] : round);)";
    for (const std::vector<int>& state : runOnTwoQueues(statements, kGroups)) {
      EXPECT_EQ(state, std::vector(kGroups, kWaitingRounds));
    }
  }
}

TEST(WaitingGroups, ForTheHostAfterTheEnqueueCall) {
  std::atomic<int> flag = 1;
  const auto shared = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof flag, &flag);
  const Buffer<int> seen{0};
  const Kernel kernel = Program(R"(
    kernel void k(volatile global int* flag, global int* seen) {
      while (atomic_or(flag, 0) == 0) {}
      ++*seen;
    })")
                            .kernel("k")
                            .set(shared, seen);
  for (int round = 0; round < kWaitingRounds; ++round) {
    kernel.run({.global = {1}});
  }

  flag = 0;
  kernel.enqueue({.global = {1}});
  flag = 1;
  EXPECT_EQ(seen.read()[0], kWaitingRounds + 1);
}

}  // namespace
}  // namespace heddle::test
