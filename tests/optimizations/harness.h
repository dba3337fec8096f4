// Runs a test under settings that decide what fires, and tells what did.
#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "api/helpers.h"
#include "protocol/optimizations.h"

namespace heddle::test {

enum class Isa { Sse42, Avx2, Avx512 };
enum class Code { General, Variant, Candidate };

// All that a plan depends on, so that it is the same on every machine.
struct Settings {
  Isa isa = Isa::Avx2;
  Code code = Code::Variant;
  unsigned threads = 2;
  std::string stress;
  std::string disabled;
};

// Like `ranAlone`. AVX-512 is emulated where the processor lacks it.
bool ranAloneWith(const Settings& settings);

// For a suite whose parameter is the instruction set.
std::string nameOfIsa(const testing::TestParamInfo<Isa>& isa);

// What has fired in the launches since this was made. The driver names an optimization once for
// each kernel of a program, so make this before the program.
class Firings {
 public:
  std::set<std::string> names() const;

  testing::AssertionResult include(protocol::Optimization optimization) const;

 private:
  std::size_t start_ = logSoFar().size();
};

std::string nameOf(protocol::Optimization optimization);

// Whole pages, between two that fault when they are touched.
class GuardedPages {
 public:
  static constexpr std::size_t kPage = 4096;

  explicit GuardedPages(std::size_t count);
  GuardedPages(const GuardedPages&) = delete;
  ~GuardedPages();

  template <typename T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(start_), size_ / sizeof(T)};
  }

 private:
  std::size_t size_;
  std::byte* start_;
};

// A buffer that is that very memory.
template <typename T>
Owned<cl_mem> bufferAt(std::span<T> memory) {
  return create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, memory.size_bytes(), memory.data());
}

// The same at every call.
std::vector<int> randomBelow(int limit, std::size_t count);

// Names the first element that differs.
template <typename Values>
testing::AssertionResult agree(const Values& actual, const Values& expected) {
  const auto [found, wanted] = std::ranges::mismatch(actual, expected);
  if (found == actual.end() && wanted == expected.end()) return testing::AssertionSuccess();
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  return testing::AssertionFailure()
         << "element " << found - actual.begin() << " is " << +*found << ", not " << +*wanted;
}

}  // namespace heddle::test
