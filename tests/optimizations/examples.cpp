#include "optimizations/examples.h"

#include <random>

namespace heddle::test {
namespace {

Kernel kernelOf(const Item& item, const Range& range) {
  // Heddle would put the groups of a kernel that cannot tell them apart into lanes.
  const bool isAlone = range.local == std::vector<std::size_t>{1};
  const std::string x = isAlone ? "get_group_id(0)" : "get_global_id(0)";
  const std::string source =
      "kernel void k(global uint* out, global const uint* in, int n) {"
      "  const int x = " +
      x + ", y = get_global_id(1);" + item.text + "}";
  const std::string sizes =
      "-DkWords=" + std::to_string(kWords) + " -DkItems=" + std::to_string(kItems);
  return buildTwin(source, sizes).kernel("k");
}

void runReference(const Item& item, const Range& range, uint* out, const uint* in) {
  const std::size_t height = range.global.size() > 1 ? range.global[1] : 1;
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < range.global[0]; ++x) {
      item.reference(out, in, kRagged, static_cast<int>(x), static_cast<int>(y));
    }
  }
}

void runBoth(const Item& item, const Launch& launch) {
  SCOPED_TRACE(item.text);
  constexpr std::size_t kPages = kWords * sizeof(uint) / GuardedPages::kPage;
  const GuardedPages inPages(kPages);
  const GuardedPages outPages(kPages);
  const std::span out = outPages.as<uint>();
  const std::span in = launch.aliases ? out : inPages.as<uint>();
  std::mt19937 random(1);
  std::ranges::generate(in, std::ref(random));
  std::ranges::generate(out, std::ref(random));
  std::vector<uint> expected(out.begin(), out.end());

  const Owned<cl_mem> outBuffer = bufferAt(out);
  const Owned<cl_mem> inBuffer = launch.aliases ? outBuffer : bufferAt(in);
  const Kernel kernel = kernelOf(item, launch.range).set(outBuffer, inBuffer, kRagged);
  for (int repeat = 0; repeat < launch.repeats; ++repeat) {
    runReference(item, launch.range, expected.data(), launch.aliases ? expected.data() : in.data());
    kernel.run(launch.range);
  }
  EXPECT_TRUE(agree(out, std::span(expected)));
}

}  // namespace

Check compare(const Item& item, const Launch& launch) {
  return [=] { runBoth(item, launch); };
}

std::vector<Example> allExamples() {
  std::vector<Example> all;
  for (const auto area :
       {schedulerExamples, loopExamples, memoryExamples, barrierExamples, backEndExamples}) {
    std::ranges::move(area(), std::back_inserter(all));
  }
  return all;
}

}  // namespace heddle::test
