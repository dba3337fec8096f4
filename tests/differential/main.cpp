#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "generator.h"
#include "printer.h"
#include "runner.h"
#include "shrinker.h"

namespace heddle::differential {
namespace {

struct Options {
  std::uint64_t seed = 1;
  std::uint64_t count = 1;
  std::vector<std::string> cpus{"avx512", "avx2", "sse4.2"};
  std::vector<std::string> specializations{"0", "eager", "rival"};
  bool takeTurns = false;
  bool noShrink = false;
  bool print = false;
  int mostFailures = 1;
};

void declareOptions(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", options.seed, "The first kernel's seed");
  app.add_option("--count", options.count, "How many kernels, with consecutive seeds");
  app.add_option("--cpu", options.cpus, "Values of HEDDLE_CPU")->delimiter(',');
  app.add_option("--specialize", options.specializations, "Values of HEDDLE_SPECIALIZE")
      ->delimiter(',');
  app.add_flag("--take-turns", options.takeTurns,
               "Run each kernel under one combination of those values instead of all");
  app.add_flag("--no-shrink", options.noShrink, "Name failing seeds without shrinking them");
  app.add_option("--failures", options.mostFailures, "Stop after this many failures");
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

bool agrees(std::uint64_t seed, std::span<const Configuration> configurations, bool shrinks) {
  const Program program = generate(seed);
  const Results expected = runReference(program);

  for (const Configuration& configuration : configurations) {
    const Outcome outcome = runOnDriver(program, expected, configuration);
    if (outcome.kind == Outcome::Kind::Agrees) continue;

    fmt::print("FAILED: --seed {} --cpu {} --specialize {}: {}\n", seed, configuration.cpu,
               configuration.specialize, outcome.detail);
    if (shrinks) printShrunk(program, configuration, outcome);
    return false;
  }
  return true;
}

bool run(const Options& options) {
  std::vector<Configuration> configurations;
  for (const std::string& cpu : options.cpus) {
    for (const std::string& specialize : options.specializations) {
      configurations.push_back({cpu, specialize});
    }
  }

  int failures = 0;
  std::uint64_t done = 0;
  for (; done < options.count && failures < options.mostFailures; ++done) {
    const std::uint64_t seed = options.seed + done;
    std::span<const Configuration> chosen = configurations;
    if (options.takeTurns) chosen = chosen.subspan(seed % chosen.size(), 1);

    if (options.print) {
      fmt::print("{}\n", printSource(generate(seed)));
    } else if (!agrees(seed, chosen, !options.noShrink)) {
      ++failures;
    }
    if ((done + 1) % 500 == 0) fmt::print(stderr, "{} kernels so far\n", done + 1);
  }

  if (!options.print)
    fmt::print("{} of {} kernels agree with the reference\n", done - failures, done);
  return failures == 0;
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
