// The order of commands, events and callbacks.
#include <future>
#include <mutex>
#include <thread>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr auto kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
constexpr const char* kCounter = "kernel void k(global int* count) { ++*count; }";

Owned<cl_event> userEvent() {
  return create(clCreateUserEvent, context());
}

// The status with which the callback gets called.
std::future<cl_int> whenReached(cl_event event, cl_int status) {
  auto promise = std::make_unique<std::promise<cl_int>>();
  std::future<cl_int> future = promise->get_future();
  const auto fulfil = [](cl_event, cl_int reached, void* held) {
    std::unique_ptr<std::promise<cl_int>>(static_cast<std::promise<cl_int>*>(held))
        ->set_value(reached);
  };
  check(clSetEventCallback(event, status, fulfil, promise.release()));
  return future;
}

TEST(Queue, InOrderCommandsWaitForEarlierOnes) {
  const auto own = makeQueue();
  const auto gate = userEvent();
  const auto blocked = marker(own, {gate});
  const Buffer<int> out(64);
  const auto behind = Program(affineSource(3)).kernel("k").set(out).enqueue({.global = {64}}, own);
  EXPECT_EQ(statusOf(behind), CL_QUEUED);

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
  EXPECT_EQ(statusOf(blocked), CL_COMPLETE);
  EXPECT_EQ(out.read(), affineValues(3));
}

TEST(Queue, OutOfOrderCommandsOvertakeUpToABarrier) {
  const auto own = makeQueue(kOutOfOrder);
  const auto gate = userEvent();
  const Buffer<int> count(1);
  const Kernel kernel = Program(kCounter).kernel("k").set(count);

  const auto blocked = marker(own, {gate});
  const auto allEarlier = marker(own);
  check(waitFor(kernel.enqueue({.global = {1}}, own)));
  check(clEnqueueBarrierWithWaitList(own, 0, nullptr, nullptr));
  const auto behind = kernel.enqueue({.global = {1}}, own);
  EXPECT_EQ(statusOf(allEarlier), CL_QUEUED);
  EXPECT_EQ(statusOf(behind), CL_QUEUED);

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
  EXPECT_EQ(count.read()[0], 2);
}

TEST(Queue, CommandsRunWithoutAnyoneWaiting) {
  if (ranAlone({"HEDDLE_THREADS=1"})) return;
  const Buffer<int> out(1 << 20);
  const auto launch = Program(affineSource(3)).kernel("k").set(out).enqueue({.global = {1 << 20}});
  while (statusOf(launch) > CL_COMPLETE) {
    std::this_thread::yield();
  }
  EXPECT_EQ(statusOf(launch), CL_COMPLETE);
}

TEST(Queue, AFailedEventStopsItsDependantsAndNothingElse) {
  const auto own = makeQueue();
  const auto gate = userEvent();
  const Buffer<int> count(1);
  const Kernel kernel = Program(kCounter).kernel("k").set(count);
  const auto direct = kernel.enqueue({.global = {1}}, own, {gate});
  const auto indirect = kernel.enqueue({.global = {1}}, own, {direct});
  auto callback = whenReached(indirect, CL_COMPLETE);
  kernel.enqueue({.global = {1}}, own);

  check(clSetUserEventStatus(gate, -42));
  EXPECT_EQ(waitFor(indirect), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(callback.get(), 0);
  check(clFinish(own));
  EXPECT_EQ(count.read()[0], 1);

  int value = -1;
  cl_event failed = gate;
  EXPECT_EQ(clEnqueueReadBuffer(own, count, CL_TRUE, 0, 4, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, -1);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST(Queue, AUserEventThatIsReleasedUnsetFailsItsDependants) {
  const auto abandoned = marker(makeQueue(), {userEvent()});
  EXPECT_EQ(waitFor(abandoned), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST(Queue, CallbacksComeForEachStatusEvenAfterRelease) {
  const auto gate = userEvent();
  auto event = marker(makeQueue(), {gate});
  std::vector<std::future<cl_int>> calls;
  for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
    calls.push_back(whenReached(event, status));
  }
  event = {};

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
    EXPECT_EQ(calls[status].get(), status);
  }
  EXPECT_EQ(whenReached(gate, CL_RUNNING).get(), CL_RUNNING);
}

TEST(Queue, ACallbackMayNeedALockOfTheWaitingThread) {
  static std::mutex mutex;
  const auto own = makeQueue();
  const auto gate = userEvent();
  const auto event = marker(own, {gate});
  const auto takeLock = [](cl_event, cl_int, void*) { const std::scoped_lock lock(mutex); };
  check(clSetEventCallback(event, CL_COMPLETE, takeLock, nullptr));
  auto afterwards = whenReached(event, CL_COMPLETE);
  {
    const std::scoped_lock lock(mutex);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(own));
  }
  EXPECT_EQ(afterwards.get(), CL_COMPLETE);
}

TEST(Queue, ProfilingTimesAscendOnTheHostsClock) {
  const Buffer<int> out(64);
  const Kernel kernel = Program(affineSource(3)).kernel("k").set(out);
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device(), times.data()));
  const auto launch = kernel.enqueue({.global = {64}}, makeQueue(CL_QUEUE_PROFILING_ENABLE));
  check(waitFor(launch));

  for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, launch, name));
  }
  check(clGetHostTimer(device(), &times.emplace_back()));
  EXPECT_TRUE(std::ranges::is_sorted(times));

  const auto unprofiled = marker(queue());
  EXPECT_EQ(clGetEventProfilingInfo(unprofiled, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST(Queue, NativeKernelsGetACopyWithBuffersAsPointers) {
  struct Arguments {
    int value;
    void* memory;
  };
  const Buffer<int> out(1);
  cl_mem handle = out;
  Arguments arguments{42, handle};
  const void* location = &arguments.memory;
  const auto store = [](void* block) {
    const auto [value, memory] = *static_cast<Arguments*>(block);
    *static_cast<int*>(memory) = value;
  };

  check(clEnqueueNativeKernel(queue(), store, &arguments, sizeof arguments, 1, &handle, &location,
                              0, nullptr, nullptr));
  arguments.value = 0;
  EXPECT_EQ(out.read()[0], 42);
}

TEST(Queue, AMillionCommandsMayBeWaiting) {
  constexpr int kCommands = kIsSanitized ? 20'000 : 1'000'000;
  const auto own = makeQueue();
  const auto gate = userEvent();
  const Buffer<int> count(1);
  const Kernel kernel = Program(kCounter).kernel("k").set(count);

  marker(own, {gate});
  for (int command = 0; command < kCommands; ++command) {
    check(clEnqueueTask(own, kernel, 0, nullptr, nullptr));
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
  EXPECT_EQ(count.read()[0], kCommands);
}

TEST(Queue, SuccessAndFailureTravelDownLongChains) {
  constexpr int kLength = kIsSanitized ? 20'000 : 200'000;
  const std::array queues{makeQueue(kOutOfOrder), makeQueue()};

  for (const cl_int status : {CL_COMPLETE, -1}) {
    const auto gate = userEvent();
    Owned<cl_event> last = gate;
    for (int link = 0; link < kLength; ++link) {
      last = marker(queues[link % 2], {last});
    }
    check(clSetUserEventStatus(gate, status));
    EXPECT_EQ(waitFor(last) == CL_SUCCESS, status == CL_COMPLETE);
  }
}

}  // namespace
}  // namespace heddle::test
