// Five SYCL kernels of different kinds. Prints the median time of each in milliseconds, after
// checking its result against the host. docs/performance.md says how to run it.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

class Bench {
 public:
  sycl::queue queue{sycl::property::queue::in_order{}};

  ~Bench() {
    for (void* block : blocks_)
      sycl::free(block, queue);
  }

  // Numbers between 0 and 1.
  float* numbers(std::size_t count) {
    float* data = sycl::malloc_shared<float>(count, queue);
    blocks_.push_back(data);
    std::generate_n(data, count, [&] {
      seed_ = (seed_ * 1664525) + 1013904223;
      return static_cast<float>(seed_ >> 8) / (1 << 24);
    });
    return data;
  }

  void time(const char* name, auto launch, const float& result, double expected) {
    std::vector<double> times;
    for (const auto end = Clock::now() + std::chrono::seconds(2); Clock::now() < end;) {
      const auto start = Clock::now();
      launch().wait_and_throw();
      times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    std::ranges::sort(times);
    const bool isRight = std::abs(result - expected) <= 1e-3 * std::abs(expected);
    std::printf("%-10s %9.3f%s\n", name, times[times.size() / 2], isRight ? "" : " WRONG");
    allRight &= isRight;
  }

  bool allRight = true;

 private:
  std::vector<void*> blocks_;
  unsigned seed_ = 1;
};

// Its size is no multiple of 16, so DPC++ rounds the range.
void stencil(Bench& bench) {
  constexpr std::size_t kSide = 2048;
  const float* in = bench.numbers(kSide * kSide);
  float* out = bench.numbers(kSide * kSide);
  const auto mean = [=](std::size_t at) {
    return (in[at] + in[at - 1] + in[at + 1] + in[at - kSide] + in[at + kSide]) * 0.2F;
  };
  const auto launch = [&] {
    return bench.queue.parallel_for(sycl::range<2>(kSide - 2, kSide - 2), [=](sycl::id<2> cell) {
      const std::size_t at = ((cell[0] + 1) * kSide) + cell[1] + 1;
      out[at] = mean(at);
    });
  };
  bench.time("stencil", launch, out[(kSide * 9) + 5], mean((kSide * 9) + 5));
}

void bodies(Bench& bench) {
  constexpr int kCount = 8192;
  const float* place = bench.numbers(3 * kCount);
  float* pull = bench.numbers(kCount);
  const auto pullOn = [=](int body) {
    float sum = 0;
    for (int other = 0; other < kCount; ++other) {
      const float x = place[other] - place[body];
      const float y = place[kCount + other] - place[kCount + body];
      const float z = place[(2 * kCount) + other] - place[(2 * kCount) + body];
      const float inverse = sycl::rsqrt((x * x) + (y * y) + (z * z) + 0.01F);
      sum += (x + 2) * inverse * inverse * inverse;
    }
    return sum;
  };
  const auto launch = [&] {
    return bench.queue.parallel_for(kCount, [=](sycl::id<1> body) { pull[body] = pullOn(body); });
  };
  bench.time("n-body", launch, pull[77], pullOn(77));
}

void tiledProduct(Bench& bench) {
  constexpr int kSide = 512;
  constexpr int kTile = 16;
  const float* a = bench.numbers(kSide * kSide);
  const float* b = bench.numbers(kSide * kSide);
  float* c = bench.numbers(kSide * kSide);
  const auto launch = [&] {
    return bench.queue.submit([&](sycl::handler& commands) {
      const sycl::local_accessor<float, 2> left({kTile, kTile}, commands);
      const sycl::local_accessor<float, 2> right({kTile, kTile}, commands);
      commands.parallel_for(sycl::nd_range<2>({kSide, kSide}, {kTile, kTile}),
                            [=](sycl::nd_item<2> item) {
                              const std::size_t row = item.get_global_id(0);
                              const std::size_t column = item.get_global_id(1);
                              const std::size_t y = item.get_local_id(0);
                              const std::size_t x = item.get_local_id(1);
                              float sum = 0;
                              for (int first = 0; first < kSide; first += kTile) {
                                left[y][x] = a[(row * kSide) + first + x];
                                right[y][x] = b[((first + y) * kSide) + column];
                                sycl::group_barrier(item.get_group());
                                for (int k = 0; k < kTile; ++k)
                                  sum += left[y][k] * right[k][x];
                                sycl::group_barrier(item.get_group());
                              }
                              c[(row * kSide) + column] = sum;
                            });
    });
  };

  double expected = 0;
  for (int k = 0; k < kSide; ++k)
    expected += a[(3 * kSide) + k] * b[(k * kSide) + 70];
  bench.time("matmul", launch, c[(3 * kSide) + 70], expected);
}

void dotProduct(Bench& bench) {
  constexpr std::size_t kCount = 1 << 22;
  const float* a = bench.numbers(kCount);
  const float* b = bench.numbers(kCount);
  float* sum = bench.numbers(1);
  const auto launch = [&] {
    const auto total =
        sycl::reduction(sum, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{});
    return bench.queue.parallel_for(sycl::range<1>(kCount), total,
                                    [=](sycl::id<1> i, auto& partial) { partial += a[i] * b[i]; });
  };

  double expected = 0;
  for (std::size_t i = 0; i < kCount; ++i)
    expected += a[i] * b[i];
  bench.time("reduction", launch, *sum, expected);
}

void options(Bench& bench) {
  constexpr std::size_t kCount = 1 << 21;
  const float* price = bench.numbers(kCount);
  const float* years = bench.numbers(kCount);
  float* worth = bench.numbers(kCount);
  const auto worthOf = [=](std::size_t i) {
    const auto normal = [](float x) { return 0.5F + (0.5F * sycl::erf(x * 0.70710678F)); };
    const float time = years[i] + 0.5F;
    const float spread = 0.3F * sycl::sqrt(time);
    const float d = (sycl::log(price[i] + 0.8F) + (0.065F * time)) / spread;
    return ((price[i] + 0.8F) * normal(d)) - (sycl::exp(-0.02F * time) * normal(d - spread));
  };
  const auto launch = [&] {
    return bench.queue.parallel_for(kCount, [=](sycl::id<1> i) { worth[i] = worthOf(i); });
  };
  bench.time("options", launch, worth[1234], worthOf(1234));
}

}  // namespace

int main() {
  Bench bench;
  std::printf(
      "%s\n",
      bench.queue.get_device().get_platform().get_info<sycl::info::platform::name>().c_str());
  for (const auto run : {stencil, bodies, tiledProduct, dotProduct, options})
    run(bench);
  return bench.allRight ? 0 : 1;
}
