#include "harness/workload.h"

#include "harness/machine.h"

namespace heddle::bench {

void Workload::addExpectation(Expectation expectation, std::size_t count,
                              const std::function<double(int)>& reference) {
  // A prime stride visits every lane, and every column of a matrix.
  const bool sampled = effort_ == Effort::SampledReference && count > 4096;
  expectation.stride = sampled ? 37 : 1;
  expectation.values.resize((count + expectation.stride - 1) / expectation.stride);

  splitOverCores(expectation.values.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      expectation.values[index] = reference(static_cast<int>(index * expectation.stride));
    }
  });
  expectations.push_back(std::move(expectation));
}

Benchmark::Benchmark(const char* set, const char* name, void (*describe)(Workload&))
    : set(set), name(name), describe(describe) {
  all().push_back(this);
}

std::vector<const Benchmark*>& Benchmark::all() {
  static std::vector<const Benchmark*> benchmarks;
  return benchmarks;
}

}  // namespace heddle::bench
