#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "harness/feature_costs.h"
#include "harness/machine.h"
#include "harness/opencl.h"
#include "harness/report.h"

namespace heddle::bench {
namespace {

struct Options {
  std::vector<std::string> drivers{"heddle=" HEDDLE_BENCH_VENDORS};
  std::vector<std::string> filters;
  Schedule schedule;
  bool quick = false;
  bool small = false;
  bool cold = false;
  std::string set;
  std::vector<std::string> producers;
  bool checkOnly = false;
  bool noFixedCosts = false;
  bool noKernels = false;
  bool avx2 = false;
  bool list = false;
  bool probeStartUp = false;
  std::string chart;
};

void declareOptions(CLI::App& app, Options& options) {
  app.add_option("drivers", options.drivers,
                 "NAME=FOLDER, with an .icd file in the folder; the first is compared with the "
                 "rest. The default is this build");
  app.add_option("-k,--kernels", options.filters, "Only kernels whose names contain one of these")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--set", options.set, "Only the kernels of one set")
      ->check(CLI::IsMember({"common", "irregular", "unseen"}));
  app.add_flag("--cold", options.cold, "Compare first launches and second processes too");
  app.add_option("--spirv", options.producers,
                 "NAME=COMMAND: that driver gets SPIR-V, from $SOURCE to $SPIRV")
      ->allow_extra_args(false);
  app.add_flag("-q,--quick", options.quick,
               "Three short rounds, a sample of each result checked, no fixed costs");
  app.add_flag("--small", options.small, "Time the small sizes of --check, for slow drivers");
  app.add_flag("--check", options.checkOnly, "Only check results, at small sizes");
  app.add_flag("--no-fixed-costs", options.noFixedCosts, "Only the kernels");
  app.add_flag("--no-kernels", options.noKernels, "Only the fixed costs");
  app.add_flag_callback("--gpu", [] { setenv(kWantsGpu, "1", 1); }, "Use each driver's first GPU");
  app.add_flag("--avx2", options.avx2, "Hold every driver to AVX2");
  app.add_option("--warm-up", options.schedule.warmUpSeconds, "Seconds that a kernel runs untimed")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--chart", options.chart, "Draw the ratios into this SVG file");
  app.add_flag("--list", options.list, "Print the kernels' names");
  app.add_flag("--probe-start-up", options.probeStartUp)->group("");
}

std::vector<Driver> parseDrivers(const Options& options) {
  std::vector<Driver> drivers;
  for (const std::string& argument : options.drivers) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos) throw std::runtime_error(argument + " is not NAME=FOLDER");

    const std::string folder = argument.substr(equals + 1);
    if (!std::filesystem::is_directory(folder)) throw std::runtime_error(folder + " is no folder");
    drivers.push_back({.name = argument.substr(0, equals), .vendorsFolder = folder});
  }
  for (const std::string& producer : options.producers) {
    const std::size_t equals = producer.find('=');
    const auto driver = std::ranges::find(drivers, producer.substr(0, equals), &Driver::name);
    if (driver == drivers.end() || equals == std::string::npos)
      throw std::runtime_error(producer + " is not NAME=COMMAND with a driver's name");
    driver->spirvCommand = producer.substr(equals + 1);
  }
  return drivers;
}

std::vector<const Benchmark*> chooseBenchmarks(const std::string& set,
                                               const std::vector<std::string>& filters) {
  std::vector<const Benchmark*> chosen = Benchmark::all();
  std::erase_if(chosen,
                [&](const Benchmark* benchmark) { return !set.empty() && benchmark->set != set; });
  if (filters.empty()) return chosen;

  std::erase_if(chosen, [&](const Benchmark* benchmark) {
    return std::ranges::none_of(filters, [&](const std::string& filter) {
      return std::string_view(benchmark->name).find(filter) != std::string_view::npos;
    });
  });
  if (chosen.empty()) throw std::runtime_error("no kernel has such a name; --list shows them");
  return chosen;
}

void holdDriversToAvx2() {
  setenv("HEDDLE_CPU", "avx2", 1);
  setenv("CL_CONFIG_CPU_TARGET_ARCH", "core-avx2", 1);
  setenv("POCL_LLVM_CPU_NAME", "haswell", 1);
  setenv("POCL_KERNELLIB_NAME", "avx2", 1);
}

bool check(const std::vector<const Benchmark*>& benchmarks, const std::vector<Driver>& drivers) {
  constexpr Schedule kOnce{
      .effort = Effort::SmallSizes, .warmUpSeconds = 0, .rounds = 1, .roundSeconds = 0};

  const std::size_t right = std::ranges::count_if(benchmarks, [&](const Benchmark* benchmark) {
    const auto seconds = timeKernel(*benchmark, drivers, kOnce).seconds;
    return std::ranges::all_of(seconds, [](auto time) { return time.has_value(); });
  });
  fmt::print("{} of {} kernels are right\n", right, benchmarks.size());
  return right == benchmarks.size();
}

bool measureCold(const std::vector<const Benchmark*>& benchmarks,
                 const std::vector<Driver>& drivers, const Schedule& schedule) {
  if (drivers.size() < 2) throw std::runtime_error("--cold needs at least two drivers");
  bool allRight = true;
  Report report(drivers);
  Report::printStagesHeading();
  for (const Benchmark* benchmark : benchmarks) {
    const StagesResult result = timeStages(*benchmark, drivers, schedule);
    allRight = allRight && result.seconds.front().front().has_value();
    report.addStages(result);
  }
  report.printStageMeans();
  return allRight;
}

bool measure(const std::vector<const Benchmark*>& benchmarks, const std::vector<Driver>& drivers,
             Options options) {
  if (!options.chart.empty() && drivers.size() < 2) {
    throw std::runtime_error("a chart needs at least two drivers");
  }
  if (options.quick) {
    options.schedule.effort = Effort::SampledReference;
    options.schedule.rounds = 3;
    options.schedule.roundSeconds = 0.03;
  }
  if (options.small) options.schedule.effort = Effort::SmallSizes;

  if (options.cold) return measureCold(benchmarks, drivers, options.schedule);

  if (options.noKernels || !(options.quick || options.noFixedCosts)) {
    const int rounds = options.quick ? 1 : 3;
    std::vector<FixedCost> costs = measureFixedCosts(drivers, rounds);
    std::ranges::move(measureFeatureCosts(drivers, rounds), std::back_inserter(costs));
    Report(drivers).printFixedCosts(costs);
  }
  if (options.noKernels) return true;

  bool allRight = true;
  Report report(drivers);
  report.printKernelHeading();
  for (const Benchmark* benchmark : benchmarks) {
    const KernelResult result = timeKernel(*benchmark, drivers, options.schedule);
    allRight = allRight && result.seconds[0].has_value();
    // Beside each kernel, since the peak of a shared host changes from one minute to the next.
    report.addKernel(result, result.flops > 0 ? peakFlopsPerSecond(options.avx2) : 0);
  }
  report.printMeans();
  report.printPeaks();

  if (!options.chart.empty() && !(std::ofstream(options.chart) << report.chartAsSvg())) {
    throw std::runtime_error("cannot write " + options.chart);
  }
  return allRight;
}

bool run(const Options& options) {
  if (options.probeStartUp) {
    probeStartUp();
    return true;
  }

  const std::vector<const Benchmark*> benchmarks = chooseBenchmarks(options.set, options.filters);
  if (options.list) {
    for (const Benchmark* benchmark : benchmarks) {
      fmt::print("{}\n", benchmark->name);
    }
    return true;
  }

  if (options.avx2) holdDriversToAvx2();
  const std::vector<Driver> drivers = parseDrivers(options);
  return options.checkOnly ? check(benchmarks, drivers) : measure(benchmarks, drivers, options);
}

}  // namespace
}  // namespace heddle::bench

int main(int argc, char** argv) try {
  CLI::App app("Runs the same kernels on several OpenCL drivers, checks them and compares times.");
  heddle::bench::Options options;
  heddle::bench::declareOptions(app, options);
  CLI11_PARSE(app, argc, argv);
  return heddle::bench::run(options) ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "heddle-bench: {}\n", error.what());
  return 2;
}
