// No call may take long, or for ever, because of something that it need not wait for.
#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "api/helpers.h"

namespace heddle::test {
namespace {

// Whether a launch of it has run inside the call that enqueued it, as the log then says.
bool anyRanOnCaller(const std::string& kernel) {
  const std::string log = logSoFar();
  for (auto at = log.find("caller-runs"); at != std::string::npos;
       at = log.find("caller-runs", at + 1)) {
    const std::size_t line = log.rfind('\n', at) + 1;
    if (countOf(log.substr(line, at - line), "kernel " + kernel + " ") != 0) return true;
  }
  return false;
}

constexpr const char* kLoops = R"(
  typedef struct { float step; int count; } Settings;
  #define LOOP(condition) for (int i = 0; condition; ++i) out[1] = out[1] * 3 + i
  kernel void fixed(global uint* out, int n) { if (out[0] != n) LOOP(i < 8); }
  kernel void byArgument(global uint* out, int n) { LOOP(i < n); }
  kernel void byOtherArgument(global uint* out, int n, int count) { LOOP(i < count) + n; }
  kernel void byFloat(global uint* out, float end) { LOOP(i < end); }
  kernel void byField(global uint* out, Settings settings) { LOOP(i < settings.count); }
  kernel void byData(global uint* out, int n) { LOOP(i < out[0]); }
  kernel void guardedByData(global uint* out, int n) { if (out[0] != 0) LOOP(i < 1000000); })";

// Enough that one of them follows a launch which nothing has interrupted.
constexpr int kRepeats = 200;

TEST(Stalls, ALaunchRunsInsideItsCallOnlyIfItsLoopsAreAsShortAsBefore) {
  if (ranAlone({"HEDDLE_SPECIALIZE=0", "HEDDLE_TEST_MODE="})) return;
  struct Settings {
    float step;
    int count;
  };
  const Program program(kLoops);
  const Buffer<unsigned> out(2);

  for (int round = 0; round < kRepeats; ++round) {
    program.run("fixed", kSingleItem, out, round);
    program.run("byOtherArgument", kSingleItem, out, round, 5);
    program.run("byArgument", kSingleItem, out, round);
    program.run("byFloat", kSingleItem, out, static_cast<float>(round));
    program.run("byField", kSingleItem, out, Settings{1, round});
    program.run("byData", kSingleItem, out, 0);
    program.run("guardedByData", kSingleItem, out, 0);
  }
  EXPECT_TRUE(anyRanOnCaller("fixed"));
  EXPECT_TRUE(anyRanOnCaller("byOtherArgument"));
  for (const char* kernel : {"byArgument", "byFloat", "byField", "byData", "guardedByData"}) {
    EXPECT_FALSE(anyRanOnCaller(kernel)) << kernel;
  }

  for (int round = 0; round < kRepeats; ++round) {
    program.run("byArgument", kSingleItem, out, round % 2);
    program.run("byField", kSingleItem, out, Settings{1, 5});
  }
  EXPECT_TRUE(anyRanOnCaller("byArgument"));
  EXPECT_TRUE(anyRanOnCaller("byField"));
}

TEST(Stalls, WideCodeIsNotCompiledInsideTheEnqueueCall) {
  if (ranAlone({"HEDDLE_SPECIALIZE=0"})) return;
  const Buffer<cl_ulong> out(1);
  const Kernel kernel =
      Program("kernel void k(global ulong* out) { *out = get_global_id(0); }").kernel("k").set(out);
  const auto gate = create(clCreateUserEvent, context());
  constexpr std::size_t kOffset = std::size_t{1} << 40;

  kernel.enqueue({.global = {1}, .offset = {kOffset}}, queue(), {gate});
  EXPECT_EQ(countOf(logSoFar(), "wide addressing"), 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(out.read()[0], kOffset);
  EXPECT_EQ(countOf(logSoFar(), "wide addressing"), 1);
}

// Calls `action` when the event has ended.
template <typename Action>
void afterwards(cl_event event, Action& action) {
  const auto call = [](cl_event, cl_int, void* held) { (*static_cast<Action*>(held))(); };
  check(clSetEventCallback(event, CL_COMPLETE, call, &action));
}

// A wait that lingers for callbacks goes to sleep, which the system counts.
long sleepsOfThisThread() {
  const std::string status = readFile("/proc/thread-self/status");
  return std::stol(status.substr(status.find(':', status.find("voluntary_ctxt")) + 1));
}

TEST(Stalls, ABusyCallbackDelaysNoLaterWait) {
  constexpr int kWaits = 200;
  const auto own = makeQueue();
  std::promise<void> mayReturn;
  auto stayBusy = [allowed = mayReturn.get_future()] { allowed.wait(); };
  std::promise<void> returned;
  auto report = [&returned] { std::exchange(returned, {}).set_value(); };
  const std::future<void> hasReturned = returned.get_future();

  const auto gate = create(clCreateUserEvent, context());
  const auto event = marker(own, {gate});
  afterwards(event, stayBusy);
  afterwards(event, report);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));

  const long before = sleepsOfThisThread();
  for (int wait = 0; wait < kWaits; ++wait) {
    check(waitFor(marker(own)));
  }
  EXPECT_LT(sleepsOfThisThread() - before, kWaits / 2);
  mayReturn.set_value();
  hasReturned.wait();
}

// Each callback sets off the next with `step`. Returns the most that were ever on one stack.
int depthOfChain(const std::function<void(std::function<void()>& callback)>& step) {
  constexpr int kLength = 20'000;
  static thread_local int depth = 0;
  static std::atomic<int> started;
  static std::atomic<int> returned;
  started = returned = 0;
  int deepest = 0;

  std::function<void()> callback = [&] {
    deepest = std::max(deepest, ++depth);
    if (++started < kLength) step(callback);
    --depth;
    ++returned;
  };
  callback();
  while (returned != kLength) {
    std::this_thread::yield();
  }
  return deepest;
}

TEST(Stalls, CallbacksThatSetOffEachOtherDoNotNestDeeply) {
  const auto own = makeQueue();
  EXPECT_LE(depthOfChain([&](auto& callback) { afterwards(marker(own), callback); }), 10);
  EXPECT_LE(depthOfChain([](auto& callback) {
              const auto event = create(clCreateUserEvent, context());
              afterwards(event, callback);
              check(clSetUserEventStatus(event, CL_COMPLETE));
            }),
            10);
}

// In quadratic time this would take an hour.
TEST(Stalls, AnEventMayHaveAMillionCallbacks) {
  constexpr int kCallbacks = kIsSanitized ? 20'000 : 1'000'000;
  const auto event = create(clCreateUserEvent, context());
  int calls = 0;
  auto count = [&] { ++calls; };
  for (int callback = 0; callback < kCallbacks; ++callback) {
    afterwards(event, count);
  }
  check(clSetUserEventStatus(event, CL_COMPLETE));
  EXPECT_EQ(calls, kCallbacks);
}

class BlockingFree : public testing::Test {
 protected:
  static int* allocate() {
    return static_cast<int*>(extension<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL")(
        context(), nullptr, 64 * sizeof(int), 0, nullptr));
  }

  static cl_int free(void* pointer) {
    return extension<clMemBlockingFreeINTEL_fn>("clMemBlockingFreeINTEL")(context(), pointer);
  }

  static Owned<cl_event> fill(cl_command_queue queue, int* pointer) {
    const int value = 1;
    cl_event event = nullptr;
    check(extension<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL")(
        queue, pointer + 1, &value, sizeof value, sizeof value, 0, nullptr, &event));
    return Owned(event);
  }

  Owned<cl_event> launchOn(cl_command_queue queue, int* pointer) const {
    const Kernel kernel = program_.kernel("direct");
    check(extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")(kernel, 0,
                                                                                       pointer));
    return kernel.enqueue(kSingleItem, queue);
  }

  const Program program_{R"(
    kernel void direct(global int* out) { *out = 1; }
    kernel void indirect(global ulong* address) { *(global int*)*address = 1; })"};
};

TEST_F(BlockingFree, IgnoresCommandsThatCannotUseTheAllocation) {
  const auto own = makeQueue();
  const auto gate = create(clCreateUserEvent, context());
  int* unused = allocate();
  int* other = allocate();
  marker(own, {gate});
  fill(own, other);
  launchOn(own, other);
  const Buffer<int> buffer(1);
  program_.kernel("direct").set(buffer).enqueue(kSingleItem, own);

  EXPECT_EQ(free(unused), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(free(other), CL_SUCCESS);
  check(clFinish(own));
}

TEST_F(BlockingFree, WaitsForEachKindOfUse) {
  using Use = std::function<Owned<cl_event>(cl_command_queue, int*)>;
  const Use asArgument = [&](auto queue, int* pointer) { return launchOn(queue, pointer + 1); };
  const Use asBuffer = [&](auto queue, int* pointer) {
    const auto buffer = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 4, pointer);
    return program_.kernel("direct").set(buffer).enqueue(kSingleItem, queue);
  };
  const Use byAddress = [&](auto queue, int* pointer) {
    const Buffer<int*> address{pointer};
    return program_.kernel("indirect").set(address).enqueue(kSingleItem, queue);
  };

  for (const Use& use : {Use(fill), asArgument, asBuffer, byAddress}) {
    const auto own = makeQueue();
    const auto gate = create(clCreateUserEvent, context());
    int* pointer = allocate();
    marker(own, {gate});
    const auto user = use(own, pointer);

    const std::jthread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      check(clSetUserEventStatus(gate, CL_COMPLETE));
    });
    EXPECT_EQ(free(pointer), CL_SUCCESS);
    EXPECT_EQ(statusOf(user), CL_COMPLETE);
  }
}

}  // namespace
}  // namespace heddle::test
