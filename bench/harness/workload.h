// What a benchmark runs and what it must compute, said without OpenCL.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace heddle::bench {

// A buffer, and the host's view of what it holds before the first launch.
template <typename T>
struct Array : std::span<T> {
  std::size_t buffer;
};

struct BufferArgument {
  std::size_t buffer;
};

struct LocalMemory {
  std::size_t size;
};

using Bytes = std::vector<std::byte>;
using Argument = std::variant<BufferArgument, LocalMemory, Bytes>;

// Up to three sizes. An empty local range leaves the choice to the driver.
using Range = std::vector<int>;

struct ImageShape {
  // As in cl_image_format.
  unsigned order;
  unsigned dataType;
  int width;
  int height;
  int depth = 1;
};

struct Launch {
  std::string kernel;
  Range global;
  Range local;
  std::vector<Argument> arguments;
};

struct Expectation {
  std::size_t buffer;
  double (*element)(const std::byte* content, std::size_t index);
  // Of the elements 0, stride, 2 * stride and so on.
  std::vector<double> values;
  std::size_t stride;
  // Relative, but absolute for values below 1.
  double tolerance;
};

enum class Effort { Full, SampledReference, SmallSizes };

class Workload {
 public:
  explicit Workload(Effort effort) : effort_(effort) {}

  // The size to time, or the size for a mere check.
  int size(int timed, int small) const { return effort_ == Effort::SmallSizes ? small : timed; }

  // Uniform in [low, high), and the same in every run.
  double draw(double low, double high) {
    seed_ = seed_ * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * static_cast<double>(seed_ >> 40) * 0x1p-24;
  }

  // Filled with a pattern that no kernel computes, so that a missing store shows.
  template <typename T>
  Array<T> output(std::size_t count) {
    Bytes& content = buffers.emplace_back(count * sizeof(T), std::byte{0xFE});
    return {{reinterpret_cast<T*>(content.data()), count}, buffers.size() - 1};
  }

  template <typename T, typename Generate>
  Array<T> input(std::size_t count, const Generate& generate) {
    const Array<T> array = output<T>(count);
    for (std::size_t index = 0; index < count; ++index) {
      array[index] = static_cast<T>(generate(index));
    }
    return array;
  }

  template <typename T>
  Array<T> random(std::size_t count, double low = -1, double high = 1) {
    return input<T>(count, [&](std::size_t) { return draw(low, high); });
  }

  // Kernels get the array as a 2D or 3D image.
  template <typename T>
  Array<T> asImage(const Array<T>& array, const ImageShape& shape) {
    images.emplace(array.buffer, shape);
    return array;
  }

  // All the launches of a workload, in order, are timed as one.
  template <typename... Arguments>
  void launch(const std::string& kernel, const Range& global, const Range& local,
              const Arguments&... arguments) {
    launches.push_back({kernel, global, local, {toArgument(arguments)...}});
  }

  // After the launches, `array[i]` is `reference(i)`. Several threads call `reference`.
  template <typename T>
  void expect(const Array<T>& array, double tolerance,
              const std::function<double(int)>& reference) {
    const auto element = [](const std::byte* content, std::size_t index) -> double {
      return reinterpret_cast<const T*>(content)[index];
    };
    addExpectation({.buffer = array.buffer, .element = element, .tolerance = tolerance},
                   array.size(), reference);
  }

  std::string buildOptions;
  // Arithmetic, and memory traffic that no cache can save. Zero where it says little.
  double flops = 0;
  double bytes = 0;

  std::vector<Bytes> buffers;
  std::map<std::size_t, ImageShape> images;
  std::vector<Launch> launches;
  std::vector<Expectation> expectations;

 private:
  template <typename T>
  static Argument toArgument(const Array<T>& array) {
    return BufferArgument{array.buffer};
  }

  static Argument toArgument(LocalMemory memory) { return memory; }

  template <typename T>
  static Argument toArgument(const T& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return Bytes(bytes.begin(), bytes.end());
  }

  void addExpectation(Expectation expectation, std::size_t count,
                      const std::function<double(int)>& reference);

  Effort effort_;
  std::uint64_t seed_ = 1;
};

// Defining one adds it to the benchmark. Its source is kernels/NAME.cl. bench/README.md explains
// the sets.
struct Benchmark {
  Benchmark(const char* name, void (*describe)(Workload&)) : Benchmark("common", name, describe) {}
  Benchmark(const char* set, const char* name, void (*describe)(Workload&));

  static std::vector<const Benchmark*>& all();

  const char* set;
  const char* name;
  void (*describe)(Workload&);
};

inline int roundUp(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// The sum of term(0) to term(count - 1).
template <typename Term>
double sumOf(int count, const Term& term) {
  double sum = 0;
  for (int index = 0; index < count; ++index) {
    sum += term(index);
  }
  return sum;
}

}  // namespace heddle::bench
