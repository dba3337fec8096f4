#include "harness/fixed_costs.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "harness/opencl.h"
#include "harness/timing.h"

namespace heddle::bench {
namespace {

enum Cost {
  kOpen,
  kColdStart,
  kWarmStart,
  kAnotherProgram,
  kLaunchAndFinish,
  kBatchedLaunch,
  kSmallWrite,
  kSmallRead,
  kLargeWrite,
  kLargeRead,
  kApplicationMemory,
  kCompilerMemory,
  kCostCount,
};

struct Label {
  const char* name;
  const char* unit;
  double unitsPerMeasure;  // Measures are seconds and KiB.
};

constexpr std::array<Label, kCostCount> kLabels{{
    {"platform, context and queue", "ms", 1e3},
    {"start to first result, empty cache", "ms", 1e3},
    {"start to first result, second run", "ms", 1e3},
    {"build and run one more program", "ms", 1e3},
    {"launch and clFinish", "us", 1e6},
    {"one launch of a long batch", "us", 1e6},
    {"blocking write of 4 KiB", "us", 1e6},
    {"blocking read of 4 KiB", "us", 1e6},
    {"blocking write of 64 MiB", "ms", 1e3},
    {"blocking read of 64 MiB", "ms", 1e3},
    {"application's peak memory, empty cache", "MiB", 1.0 / 1024},
    {"its compiler process's peak memory", "MiB", 1.0 / 1024},
}};

using Samples = std::array<std::vector<double>, kCostCount>;

// Programs with different addends are different to every cache.
class TrivialProgram {
 public:
  TrivialProgram(const OpenDevice& device, int addend)
      : device_(device),
        addend_(addend),
        buffer_(device.context, CL_MEM_READ_WRITE, kItems * sizeof(int)),
        kernel_(device.build(fmt::format(kSource, addend)), "fill") {
    kernel_.setArg(0, buffer_);
  }

  void launch() const { device_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, kItems); }

  void launchAndCheck() const {
    launch();
    std::array<int, kItems> result{};
    device_.queue.enqueueReadBuffer(buffer_, CL_TRUE, 0, sizeof(result), result.data());
    for (int index = 0; index < kItems; ++index) {
      if (result[index] != index + addend_) throw std::runtime_error("a wrong result");
    }
  }

 private:
  static constexpr int kItems = 64;
  static constexpr const char* kSource =
      "kernel void fill(global int* out) {{ int i = get_global_id(0); out[i] = i + {}; }}";

  const OpenDevice& device_;
  int addend_;
  cl::Buffer buffer_;
  cl::Kernel kernel_;
};

// Unlike getrusage, this forgets the program that the process ran before exec.
double ownPeakKibibytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes;
}

// Waits for all the processes that outlived their parents, and gives the largest one's peak.
double orphansPeakKibibytes() {
  double peak = 0;
  for (rusage usage{}; wait4(-1, nullptr, 0, &usage) > 0;) {
    peak = std::max(peak, static_cast<double>(usage.ru_maxrss));
  }
  return peak;
}

struct StartUp {
  double openSeconds = 0;
  double resultSeconds = 0;
  double applicationKibibytes = 0;
  double compilerKibibytes = 0;
};

StartUp runStartUpProbe() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");

  const double start = now();
  const pid_t probe = vfork();  // NOLINT(bugprone-unsafe-functions): fork would be in the timing.
  if (probe == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execl("/proc/self/exe", "heddle-bench", "--probe-start-up", nullptr);
    _exit(1);
  }
  close(ends[1]);
  waitpid(probe, nullptr, 0);
  const double orphans = orphansPeakKibibytes();

  std::array<char, 256> text{};
  const bool answered = read(ends[0], text.data(), text.size() - 1) > 0;
  close(ends[0]);
  if (!answered) throw std::runtime_error("a trivial program failed");

  StartUp startUp;
  std::istringstream(text.data()) >> startUp.openSeconds >> startUp.resultSeconds >>
      startUp.applicationKibibytes;
  startUp.resultSeconds -= start;
  startUp.compilerKibibytes = orphans;
  return startUp;
}

// The times of a write from ordinary memory, and of a read back.
std::pair<double, double> transferSeconds(const OpenDevice& device, std::size_t size) {
  std::vector<unsigned> sent(size / sizeof(unsigned));
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<unsigned> received(sent.size());
  const cl::Buffer buffer(device.context, CL_MEM_READ_WRITE, size);

  const double write = medianSeconds(
      0.1, [&] { device.queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, size, sent.data()); });
  const double read = medianSeconds(
      0.1, [&] { device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, size, received.data()); });
  if (received != sent) throw std::runtime_error("a transfer changed the data");
  return {write, read};
}

// One value for each Cost. The caches start empty.
std::array<double, kCostCount> measureOnce() {
  std::array<double, kCostCount> costs{};
  const StartUp cold = runStartUpProbe();
  const StartUp warm = runStartUpProbe();
  costs[kOpen] = warm.openSeconds;
  costs[kColdStart] = cold.resultSeconds;
  costs[kWarmStart] = warm.resultSeconds;
  costs[kApplicationMemory] = cold.applicationKibibytes;
  costs[kCompilerMemory] = cold.compilerKibibytes;

  const OpenDevice device;
  int addend = 1;
  const TrivialProgram program(device, addend);
  program.launchAndCheck();
  costs[kAnotherProgram] =
      medianSeconds(0.2, [&] { TrivialProgram(device, ++addend).launchAndCheck(); });

  const auto secondsPerLaunch = [&](int batch) {
    const auto runBatch = [&] {
      for (int launch = 0; launch < batch; ++launch) {
        program.launch();
      }
      device.queue.finish();
    };
    return medianSeconds(0.15, runBatch) / batch;
  };
  costs[kLaunchAndFinish] = secondsPerLaunch(1);
  costs[kBatchedLaunch] = secondsPerLaunch(2000);
  std::tie(costs[kSmallWrite], costs[kSmallRead]) = transferSeconds(device, 4 << 10);
  std::tie(costs[kLargeWrite], costs[kLargeRead]) = transferSeconds(device, 64 << 20);
  return costs;
}

void addSamples(const Driver& driver, Samples& samples) {
  const FreshCache cache;
  try {
    const DriverProcess process(driver, [&](const std::string&) {
      cache.use();
      return fmt::to_string(fmt::join(explainingErrors(measureOnce), " "));
    });

    std::istringstream values(process.ask("measure"));
    for (std::vector<double>& ofCost : samples) {
      values >> ofCost.emplace_back();
    }
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "fixed costs on {}: {}\n", driver.name, error.what());
  }
}

}  // namespace

std::vector<FixedCost> measureFixedCosts(const std::vector<Driver>& drivers, int rounds) {
  std::vector<Samples> samples(drivers.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
      addSamples(drivers[driver], samples[driver]);
    }
  }

  std::vector<FixedCost> costs;
  for (int cost = 0; cost < kCostCount; ++cost) {
    FixedCost& row = costs.emplace_back(FixedCost{kLabels[cost].name, kLabels[cost].unit});
    for (const Samples& ofDriver : samples) {
      const double value = ofDriver[cost].empty() ? 0 : median(ofDriver[cost]);
      row.values.push_back(value > 0 ? std::optional(value * kLabels[cost].unitsPerMeasure)
                                     : std::nullopt);
    }
  }
  return costs;
}

void probeStartUp() {
  explainingErrors([] {
    const double start = now();
    const OpenDevice device;
    const double opened = now();
    TrivialProgram(device, 0).launchAndCheck();
    const double finished = now();
    fmt::print("{} {} {}\n", opened - start, finished, ownPeakKibibytes());
  });
}

}  // namespace heddle::bench
