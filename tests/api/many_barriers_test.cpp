// A kernel with very many barriers is cut into regions of several each.
#include "api/helpers.h"

namespace heddle::test {
namespace {

constexpr int kSteps = 100;
constexpr std::size_t kGroupSize = 40;

// Steps that are taken hand each value to a neighbour, and all steps change it.
std::string sourceOfSteps() {
  std::string steps;
  for (int step = 0; step < kSteps; ++step) {
    steps += "STEP(" + std::to_string(step) + ")";
  }
  return R"(
      #define STEP(n)                                   \
        if ((n + round) % period == 0) {                \
          tile[id] = x;                                 \
          barrier(CLK_LOCAL_MEM_FENCE);                 \
          x = tile[(id + 1) % get_local_size(0)];       \
          barrier(CLK_LOCAL_MEM_FENCE);                 \
        }                                               \
        x = x * 3 + n;                                  \
        if (n + round * 100 == last) break;
      kernel void k(global uint* values, local uint* tile, int period, int last) {
        const int id = get_local_id(0);
        uint x = values[id];
        for (int round = 0;; ++round) {)" +
         steps + R"(}
        values[id] = x;
      })";
}

TEST(ManyBarriers, MayBeBypassedInALoopWithManyExits) {
  const Kernel kernel = Program(sourceOfSteps()).kernel("k");
  for (const auto [period, last] : {std::pair{1, 99}, {7, 250}, {1000, 170}, {40, 16}}) {
    std::vector<cl_uint> values(kGroupSize);
    std::iota(values.begin(), values.end(), 0);
    const Buffer<cl_uint> buffer(values);
    kernel.set(buffer, Local{kGroupSize * sizeof(cl_uint)}, period, last)
        .run({.global = {kGroupSize}, .local = {kGroupSize}});

    for (int count = 0; count <= last; ++count) {
      const int step = count % kSteps;
      if ((step + (count / kSteps)) % period == 0) std::ranges::rotate(values, values.begin() + 1);
      std::ranges::transform(values, values.begin(), [&](cl_uint x) { return (x * 3) + step; });
    }
    EXPECT_EQ(buffer.read(), values) << period;
  }
}

TEST(ManyBarriers, MayFollowEachOtherInStraightCode) {
  // The compiler cannot know that all work-items pass the second guard alike.
  for (const std::string guard : {"true", "values[id] < 1000"}) {
    const Kernel kernel = Program(R"(
        #define STEP                                          \
          tile[id] = x;                                       \
          barrier(CLK_LOCAL_MEM_FENCE);                       \
          x = tile[(id + 1) % get_local_size(0)] * 3 + first; \
          barrier(CLK_LOCAL_MEM_FENCE);
        #define TEN(x) x x x x x x x x x x
        kernel void k(global uint* values, local uint* tile) {
          const int id = get_local_id(0);
          const uint first = values[id];
          uint x = first;
          if ()" + guard + R"() { TEN(TEN(STEP)) }
          values[id] = x;
        })")
                              .kernel("k");
    std::vector<cl_uint> values(kGroupSize);
    std::iota(values.begin(), values.end(), 0);
    const Buffer<cl_uint> buffer(values);
    kernel.set(buffer, Local{kGroupSize * sizeof(cl_uint)})
        .run({.global = {kGroupSize}, .local = {kGroupSize}});

    for (int step = 0; step < kSteps; ++step) {
      std::ranges::rotate(values, values.begin() + 1);
      for (std::size_t id = 0; id < kGroupSize; ++id) {
        values[id] = (values[id] * 3) + id;
      }
    }
    EXPECT_EQ(buffer.read(), values) << guard;
  }
}

}  // namespace
}  // namespace heddle::test
