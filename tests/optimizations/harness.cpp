#include "optimizations/harness.h"

#include <sys/mman.h>

#include <random>
#include <sstream>

#include "support/instruction_sets.h"

namespace heddle::test {

bool ranAloneWith(const Settings& settings) {
  constexpr std::array kIsaNames{"sse4.2", "avx2", "avx512"};
  constexpr std::array kCodeNames{"0", "eager", "rival"};

  const bool emulates = settings.isa == Isa::Avx512 && !hasInstructionSet("avx512");
  const std::string isa = kIsaNames.at(static_cast<int>(emulates ? Isa::Avx2 : settings.isa));
  const std::string code = kCodeNames.at(static_cast<int>(settings.code));
  return ranAlone({"HEDDLE_CPU=" + isa, "HEDDLE_SPECIALIZE=" + code,
                   "HEDDLE_THREADS=" + std::to_string(settings.threads),
                   "HEDDLE_STRESS=" + (emulates ? "widest," + settings.stress : settings.stress),
                   "HEDDLE_DISABLE=" + settings.disabled, "HEDDLE_CHECK=0"});
}

std::string nameOfIsa(const testing::TestParamInfo<Isa>& isa) {
  return std::array{"Sse42", "Avx2", "Avx512"}.at(static_cast<int>(isa.param));
}

std::set<std::string> Firings::names() const {
  constexpr std::string_view kMark = " runs with ";
  std::set<std::string> names;
  std::istringstream log(logSoFar().substr(start_));
  for (std::string line; std::getline(log, line);) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;

    std::istringstream list(line.substr(mark + kMark.size()));
    for (std::string name; std::getline(list, name, ',');) {
      names.insert(name);
    }
  }
  return names;
}

testing::AssertionResult Firings::include(protocol::Optimization optimization) const {
  const std::set<std::string> fired = names();
  return testing::AssertionResult(fired.contains(nameOf(optimization)))
         << "looked for " << nameOf(optimization) << " in " << testing::PrintToString(fired);
}

std::string nameOf(protocol::Optimization optimization) {
  return std::string(protocol::kOptimizations.at(optimization.index()));
}

GuardedPages::GuardedPages(std::size_t count) : size_(count * kPage) {
  void* all = mmap(nullptr, size_ + (2 * kPage), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) throw std::bad_alloc();
  start_ = static_cast<std::byte*>(all) + kPage;
  if (mprotect(start_, size_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

GuardedPages::~GuardedPages() {
  munmap(start_ - kPage, size_ + (2 * kPage));
}

std::vector<int> randomBelow(int limit, std::size_t count) {
  std::mt19937 random(limit);
  std::vector<int> values(count);
  std::ranges::generate(values, [&] { return static_cast<int>(random() % limit); });
  return values;
}

}  // namespace heddle::test
