// For each optimization, a kernel in which it fires. table_test.cpp runs them.
#pragma once

#include <functional>

#include "optimizations/harness.h"
#include "optimizations/twins.h"

namespace heddle::test {

// The length of `in` and of `out`. Both hold random words and lie between pages that fault.
inline constexpr int kWords = 16384;
inline constexpr int kItems = 4096;
// The argument `n`, which leaves the last vector of work-items ragged.
inline constexpr int kRagged = kItems - 5;

// The body of a kernel, and what it does for the work-item whose global ids are `x` and `y`.
struct Item {
  const char* text;
  void (*reference)(uint* out, const uint* in, int n, int x, int y);
};

#define REFERENCE(...)                                                           \
  [](uint * out, [[maybe_unused]] const uint* in, [[maybe_unused]] int n, int x, \
     [[maybe_unused]] int y) __VA_ARGS__

// An item that is its own reference: see twins.h.
#define TWINS(...)                       \
  Item {                                 \
    #__VA_ARGS__, REFERENCE(__VA_ARGS__) \
  }

struct Launch {
  Range range{.global = {kItems}, .local = {64}};
  int repeats = 1;
  // Whether `in` is the same memory as `out`.
  bool aliases = false;
};

// One work-item for each group, which rules out lanes in a variant.
inline const Launch kLoneItems{.range = {.global = {4}, .local = {1}}};

using Check = std::function<void()>;

// Runs `item` on the device and on the host, and compares all of `out`.
Check compare(const Item& item, const Launch& launch = {});

struct Example {
  protocol::Optimization optimization;
  Settings settings;
  Check check;
};

inline void PrintTo(const Example& example, std::ostream* stream) {
  *stream << nameOf(example.optimization);
}

inline const Settings kGeneral{.code = Code::General};
inline const Settings kVariant{.code = Code::Variant};

std::vector<Example> schedulerExamples();
std::vector<Example> loopExamples();
std::vector<Example> memoryExamples();
std::vector<Example> barrierExamples();
std::vector<Example> backEndExamples();
std::vector<Example> allExamples();

}  // namespace heddle::test
