#include <malloc.h>

#include <array>
#include <future>
#include <random>

#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr const char* kAdd = R"(
    kernel void k(global int* values, int amount) {
      values[get_global_id(0)] += amount + get_group_id(1);
    })";

// One of many threads that share a context, queues, a program and each other's events.
class Client {
 public:
  struct Shared {
    Program program{kAdd};
    std::array<Owned<cl_command_queue>, 3> queues{
        makeQueue(CL_QUEUE_PROFILING_ENABLE), makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        create(clCreateCommandQueue, context(), device(1), 0)};
    std::mutex mutex;
    Owned<cl_event> latest = marker(queues[0]);
  };

  Client(Shared& shared, unsigned seed) : shared_(shared), random_(seed) {}

  void run() {
    const std::size_t size = 1 + (random_() % 20'000);
    const Buffer<int> values(size);
    Owned<cl_event> previous = marker(anyQueue());

    int total = 0;
    for (int step = 0; step < 150; ++step) {
      const auto gate = create(clCreateUserEvent, context());
      const Kernel kernel = shared_.program.kernel("k").set(values, step);
      std::vector<cl_event> waitList{previous};
      if (random_() % 4 == 0) waitList.push_back(gate);
      const Owned<cl_event> other = exchangeLatest(previous);
      if (random_() % 4 == 0) waitList.push_back(other);

      previous = kernel.enqueue({.global = {size}}, anyQueue(), waitList);
      total += step;
      check(clSetUserEventStatus(gate, CL_COMPLETE));
      disturb(previous);
    }
    check(waitFor(previous));
    EXPECT_TRUE(values.read() == std::vector(size, total));
  }

 private:
  cl_command_queue anyQueue() { return shared_.queues[random_() % shared_.queues.size()]; }

  Owned<cl_event> exchangeLatest(const Owned<cl_event>& event) {
    const std::scoped_lock lock(shared_.mutex);
    return std::exchange(shared_.latest, event);
  }

  void disturb(cl_event event) {
    const auto query = [](cl_event ended, cl_int, void*) {
      EXPECT_EQ(statusOf(ended), CL_COMPLETE);
    };
    switch (random_() % 12) {
      case 0: return check(clFinish(anyQueue()));
      case 1: return check(waitFor(event));
      case 2: return check(clEnqueueBarrier(anyQueue()));
      case 3: return check(clSetEventCallback(event, CL_COMPLETE, query, nullptr));
      case 4: EXPECT_TRUE(random_() % 8 != 0 || affineWorks(3)); return;
      default: return;
    }
  }

  Shared& shared_;
  std::mt19937 random_;
};

void runClients() {
  Client::Shared shared;
  std::vector<std::future<void>> clients(8);
  for (unsigned seed = 0; auto& client : clients) {
    client = std::async(std::launch::async, [&, seed = ++seed] { Client(shared, seed).run(); });
  }
  for (auto& client : clients) {
    client.get();
  }
}

TEST(Stress, ThreadsShareEverything) {
  runClients();
}

TEST(Stress, ThreadsShareEverythingOn64Workers) {
  if (ranAlone({"HEDDLE_THREADS=64"})) return;
  runClients();
}

TEST(Stress, ThreadsShareEverythingOnTwoDevices) {
  if (ranAlone({"HEDDLE_THREADS=4", "HEDDLE_TEST_MODE=two-devices"})) return;
  runClients();
}

// HEDDLE_TEST_ROUNDS makes it as long as one likes.
TEST(Stress, BuildingLaunchingAndReleasingLeavesNothingBehind) {
  if (kIsSanitized) GTEST_SKIP() << "the leak checker covers this";
  if (ranAlone({"HEDDLE_LOG=", "HEDDLE_SPECIALIZE=0"})) return;
  const char* chosen = std::getenv("HEDDLE_TEST_ROUNDS");
  const int rounds = chosen != nullptr ? std::stoi(chosen) : 1000;

  const auto usageAfter = [](int count) {
    for (int round = 0; round < count; ++round) {
      EXPECT_TRUE(affineWorks(3 + (round % 2), 1000));
    }
    return std::array<long, 3>{std::ssize(filesIn("/proc/self/fd")),
                               countOf(readFile("/proc/self/maps"), "\n"),
                               static_cast<long>(mallinfo2().uordblks)};
  };
  const auto [descriptors, mappings, bytes] = usageAfter(1500);
  const auto [laterDescriptors, laterMappings, laterBytes] = usageAfter(rounds);
  EXPECT_EQ(laterDescriptors, descriptors);
  EXPECT_LE(laterMappings, mappings + 8);
  EXPECT_LE(laterBytes, bytes + (256 << 10));
}

}  // namespace
}  // namespace heddle::test
