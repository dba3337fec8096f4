#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace heddle::differential {

// The standard's distributions differ between libraries; this gives one kernel per seed anywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  int below(int limit) { return static_cast<int>(bits() % limit); }
  int between(int lowest, int highest) { return lowest + below(highest - lowest + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <typename Range>
  auto among(const Range& range) {
    return *std::next(std::begin(range), below(static_cast<int>(std::size(range))));
  }

  template <typename T>
  T among(std::initializer_list<T> list) {
    return among<std::initializer_list<T>>(list);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace heddle::differential
