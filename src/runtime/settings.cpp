#include "runtime/settings.h"

#include <valgrind/valgrind.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

template <typename Value, typename Target>
bool choose(std::string_view text, Target& target,
            std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto& [name, value] : choices) {
    if (name != text) continue;
    target = value;
    return true;
  }
  return false;
}

bool chooseSwitch(std::string_view text, bool& target) {
  return choose<bool>(text, target, {{"0", false}, {"1", true}});
}

std::optional<unsigned> positiveNumber(std::string_view text, unsigned most) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number == 0 || number > most) return {};
  return number;
}

// The path is made absolute, since the application may change its working directory later.
bool choosePath(std::string_view text, std::string& target) {
  std::error_code error;
  target = std::filesystem::absolute(text, error);
  return !error;
}

std::vector<std::string> splitAtCommas(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string& word = words.emplace_back(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

// Sets the flags that `text` names, with commas between.
template <typename Flags>
bool chooseFlags(std::string_view text, Flags& target,
                 std::initializer_list<std::pair<std::string_view, bool Flags::*>> choices) {
  Flags chosen;
  for (const std::string& word : splitAtCommas(text)) {
    bool Flags::* flag = nullptr;
    if (!choose(word, flag, choices)) return false;
    chosen.*flag = true;
  }
  target = chosen;
  return true;
}

struct Variable {
  const char* name;
  const char* expected;
  bool (*read)(std::string_view text, Settings& settings);
};

constexpr std::array kVariables{
    Variable{"HEDDLE_THREADS", "a number from 1 to 1024",
             [](std::string_view text, Settings& settings) {
               settings.threads = positiveNumber(text, kMaxThreads);
               return settings.threads.has_value();
             }},
    Variable{"HEDDLE_DEVICES", "a number from 1 to 64",
             [](std::string_view text, Settings& settings) {
               const auto count = positiveNumber(text, kMaxDevices);
               if (count) settings.devices = *count;
               return count.has_value();
             }},
    Variable{"HEDDLE_GPU", "0 or 1",
             [](std::string_view text, Settings& settings) {
               return chooseSwitch(text, settings.usesGpus);
             }},
    Variable{"HEDDLE_AS_GPU", "0 or 1",
             [](std::string_view text, Settings& settings) {
               return chooseSwitch(text, settings.asGpu);
             }},
    Variable{"HEDDLE_AS_GPU_MEMORY", "a number of MiB from 1 to 1000000",
             [](std::string_view text, Settings& settings) {
               const auto size = positiveNumber(text, 1'000'000);
               if (size) settings.gpuMemorySize = std::uint64_t{*size} << 20;
               return size.has_value();
             }},
    Variable{
        "HEDDLE_LOG", "0 or 1",
        [](std::string_view text, Settings& settings) { return chooseSwitch(text, settings.log); }},
    Variable{"HEDDLE_CHECK", "0 or 1",
             [](std::string_view text, Settings& settings) {
               return chooseSwitch(text, settings.check);
             }},
    Variable{"HEDDLE_CHECK_IGNORE",
             "some of uninitialized, fences, races and calls, with commas between",
             [](std::string_view text, Settings& settings) {
               return chooseFlags(text, settings.tolerance,
                                  {{"uninitialized", &Tolerance::uninitialized},
                                   {"fences", &Tolerance::missingFences},
                                   {"races", &Tolerance::races},
                                   {"calls", &Tolerance::calls}});
             }},
    Variable{"HEDDLE_CHECK_IGNORE_KERNELS", "patterns with commas between",
             [](std::string_view text, Settings& settings) {
               settings.suppressedKernels = splitAtCommas(text);
               return true;
             }},
    Variable{"HEDDLE_CHECK_IGNORE_FILES", "patterns with commas between",
             [](std::string_view text, Settings& settings) {
               settings.suppressedFiles = splitAtCommas(text);
               return true;
             }},
    Variable{"HEDDLE_CHECK_FILE", "a file",
             [](std::string_view text, Settings& settings) {
               return choosePath(text, settings.checkFile);
             }},
    Variable{"HEDDLE_PROFILE", "a file",
             [](std::string_view text, Settings& settings) {
               return choosePath(text, settings.profileFile);
             }},
    Variable{"HEDDLE_PROFILE_EXPLAIN", "0 or 1",
             [](std::string_view text, Settings& settings) {
               return chooseSwitch(text, settings.explains);
             }},
    Variable{"HEDDLE_CACHE", "0 or 1",
             [](std::string_view text, Settings& settings) {
               return chooseSwitch(text, settings.cache);
             }},
    Variable{"HEDDLE_CACHE_DIR", "a folder",
             [](std::string_view text, Settings& settings) {
               return choosePath(text, settings.cacheDirectory);
             }},
    Variable{"HEDDLE_CACHE_SIZE", "a number of MiB from 1 to 1000000",
             [](std::string_view text, Settings& settings) {
               const auto size = positiveNumber(text, 1'000'000);
               if (size) settings.cacheSize = std::uint64_t{*size} << 20;
               return size.has_value();
             }},
    Variable{"HEDDLE_SPECIALIZE", "0, 1, eager or rival",
             [](std::string_view text, Settings& settings) {
               using enum Specialization;
               return choose<Specialization>(
                   text, settings.specialization,
                   {{"0", Off}, {"1", Background}, {"eager", Eager}, {"rival", Candidate}});
             }},
    Variable{"HEDDLE_DISABLE", "all, or names of optimizations with commas between",
             [](std::string_view text, Settings& settings) {
               const auto disabled = protocol::parseOptimizations(text);
               settings.disabled = disabled.value_or(0);
               return disabled.has_value();
             }},
    Variable{"HEDDLE_STRESS", "some of large, switching and widest, with commas between",
             [](std::string_view text, Settings& settings) {
               return chooseFlags(text, settings.stress,
                                  {{"large", &Stress::large},
                                   {"switching", &Stress::switching},
                                   {"widest", &Stress::widest}});
             }},
    Variable{"HEDDLE_BUILD_TIMEOUT", "a number of seconds from 1 to 1800",
             [](std::string_view text, Settings& settings) {
               const auto seconds =
                   positiveNumber(text, std::chrono::seconds(protocol::kMaxBuildTime).count());
               if (seconds) settings.buildTimeLimit = std::chrono::seconds(*seconds);
               return seconds.has_value();
             }},
};

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string defaultCacheDirectory() {
  if (const auto caches = environment("XDG_CACHE_HOME"); caches.starts_with('/')) {
    return caches + "/heddle";
  }
  const std::string home = environment("HOME");
  return home.starts_with('/') ? home + "/.cache/heddle" : "";
}

// These read bytes that the kernel does not, which is harmless but which memcheck would report.
protocol::OptimizationSet overreadingOptimizations() {
  using protocol::Optimization;
  return Optimization("vectorized-search").bit() | Optimization("gather-coalescing").bit() |
         Optimization("table-permutes").bit() | Optimization("unmasked-loads").bit() |
         Optimization("blended-stores").bit() | Optimization("byte-gathers").bit();
}

}  // namespace

void complainOfSetting(std::string_view name, std::string_view text, std::string_view expected) {
  printLine(format("ignoring {}={:?}: expected {}", name, text, expected));
}

Settings readSettings() {
  Settings settings{.cpuLevel = environment("HEDDLE_CPU"),
                    .cacheDirectory = defaultCacheDirectory()};
  for (const Variable& variable : kVariables) {
    const std::string text = environment(variable.name);
    if (text.empty() || variable.read(text, settings)) continue;
    complainOfSetting(variable.name, text, variable.expected);
  }
  if (RUNNING_ON_VALGRIND != 0) settings.disabled |= overreadingOptimizations();
  if (settings.check || (settings.disabled & protocol::Optimization("variants").bit()) != 0) {
    settings.specialization = Specialization::Off;
  }
  return settings;
}

}  // namespace heddle::runtime
