#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <mutex>
#include <thread>

#include "generator.h"
#include "printer.h"
#include "runner.h"
#include "shrinker.h"
#include "support/instruction_sets.h"

namespace heddle::differential {
namespace {

struct Options {
  std::uint64_t seed = 1;
  std::uint64_t count = 1;
  std::vector<std::string> cpus{test::kInstructionSets.begin(), test::kInstructionSets.end()};
  std::vector<std::string> specializations{"0", "eager", "rival"};
  std::optional<std::string> stress;
  std::optional<std::string> disable;
  std::string spirvCommand;
  bool onGpu = false;
  bool takeTurns = false;
  bool noShrink = false;
  bool print = false;
  int mostFailures = 1;
  int leastFired = 0;
  int jobs = 1;
};

void declareOptions(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", options.seed, "The first kernel's seed");
  app.add_option("--count", options.count, "How many kernels, with consecutive seeds");
  app.add_option("--cpu", options.cpus, "Values of HEDDLE_CPU")->delimiter(',');
  app.add_option("--specialize", options.specializations, "Values of HEDDLE_SPECIALIZE")
      ->delimiter(',');
  app.add_option("--stress", options.stress, "HEDDLE_STRESS, instead of the seed's choice");
  app.add_option("--disable", options.disable, "HEDDLE_DISABLE, instead of the seed's choice");
  app.add_option("--spirv", options.spirvCommand, "A command that compiles $SOURCE to $SPIRV");
  app.add_flag("--gpu", options.onGpu, "Run them on the first GPU");
  app.add_flag("--take-turns", options.takeTurns,
               "Run each kernel under one combination of those values instead of all");
  app.add_flag("--no-shrink", options.noShrink, "Name failing seeds without shrinking them");
  app.add_option("--failures", options.mostFailures, "Stop after this many failures");
  app.add_option("--require-fired", options.leastFired,
                 "Fail unless each optimization fires in this many kernels");
  app.add_option("--jobs", options.jobs, "How many kernels to test at once")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--print", options.print, "Print the kernels instead of running them");
}

void printShrunk(const Program& program, const Configuration& configuration, Outcome outcome) {
  const Program smallest = shrink(program, [&](const Program& candidate, const Results& expected) {
    Outcome ofCandidate = runOnDriver(candidate, expected, configuration);
    if (ofCandidate.kind != outcome.kind) return false;
    outcome = std::move(ofCandidate);
    return true;
  });
  fmt::print("Shrunk to\n\n{}\n{}\n\n", printSource(smallest), outcome.detail);
}

std::vector<Configuration> configurationsFor(std::uint64_t seed, const Options& options) {
  Configuration chosen = chooseConfiguration(seed, options.cpus, options.specializations);
  chosen.stress = options.stress.value_or(chosen.stress);
  chosen.disable = options.disable.value_or(chosen.disable);
  chosen.spirvCommand = options.spirvCommand;
  chosen.onGpu = options.onGpu;
  if (options.takeTurns) return {chosen};

  std::vector<Configuration> configurations;
  for (const std::string& cpu : options.cpus) {
    for (const std::string& specialize : options.specializations) {
      chosen.cpu = cpu;
      chosen.specialize = specialize;
      configurations.push_back(chosen);
    }
  }
  return configurations;
}

// Hands out the seeds to the jobs, and sums up what they find.
class Campaign {
 public:
  explicit Campaign(const Options& options) : options_(options) {}

  bool run() {
    std::vector<std::jthread> others(options_.jobs - 1);
    std::ranges::generate(others, [&] { return std::jthread([&] { work(); }); });
    work();
    others.clear();

    coverage_.print();
    const std::uint64_t tested = started_ - skipped_;
    if (skipped_ != 0)
      fmt::print("{} kernels were skipped, for want of SPIR-V or of their sub-group size\n",
                 skipped_.load());
    fmt::print("{} of {} kernels agree with the reference\n", tested - failures_, tested);
    return coverage_.require(options_.leastFired) && failures_ == 0 && tested != 0;
  }

 private:
  void work() {
    while (const std::optional<std::uint64_t> seed = nextSeed()) {
      Names fired;
      const bool passed = agrees(*seed, fired);

      const std::scoped_lock lock(mutex_);
      coverage_.addKernel(fired);
      if (!passed) ++failures_;
    }
  }

  std::optional<std::uint64_t> nextSeed() {
    const std::scoped_lock lock(mutex_);
    if (started_ == options_.count || failures_ >= options_.mostFailures) return std::nullopt;
    if (started_ != 0 && started_ % 500 == 0) fmt::print(stderr, "{} kernels so far\n", started_);
    return options_.seed + started_++;
  }

  bool agrees(std::uint64_t seed, Names& fired) {
    const Program program = generate(seed);
    if (options_.onGpu && program.launch.subGroupSize % 32 != 0) {
      ++skipped_;
      return true;
    }
    const Results expected = runReference(program);

    for (const Configuration& configuration : configurationsFor(seed, options_)) {
      Outcome outcome = runOnDriver(program, expected, configuration);
      fired.merge(outcome.fired);
      if (outcome.kind == Outcome::Kind::Agrees) continue;
      if (outcome.kind == Outcome::Kind::NoSpirv) {
        ++skipped_;
        break;
      }

      fmt::print("FAILED: --seed {} --cpu {} --specialize {} --stress '{}' --disable '{}': {}\n",
                 seed, configuration.cpu, configuration.specialize, configuration.stress,
                 configuration.disable, outcome.detail);
      if (!options_.noShrink) printShrunk(program, configuration, outcome);
      return false;
    }
    return true;
  }

  const Options& options_;
  std::mutex mutex_;
  std::uint64_t started_ = 0;
  std::atomic<std::uint64_t> skipped_ = 0;
  int failures_ = 0;
  Coverage coverage_;
};

bool run(const Options& options) {
  if (!options.print) return Campaign(options).run();

  for (std::uint64_t number = 0; number < options.count; ++number) {
    fmt::print("{}\n", printSource(generate(options.seed + number)));
  }
  return true;
}

}  // namespace
}  // namespace heddle::differential

int main(int argc, char** argv) {
  CLI::App app("Generates kernels, and compares the driver's results with an interpreter's.");
  heddle::differential::Options options;
  heddle::differential::declareOptions(app, options);
  CLI11_PARSE(app, argc, argv);
  return heddle::differential::run(options) ? 0 : 1;
}
