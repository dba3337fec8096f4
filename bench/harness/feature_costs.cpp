#include "harness/feature_costs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>

#include "harness/opencl.h"
#include "harness/timing.h"

namespace heddle::bench {
namespace {

constexpr int kPackets = 1 << 18;
constexpr int kChildren = 1 << 13;
constexpr int kGroupSize = 256;

// The flags of enqueue_kernel.
constexpr int kNoWait = 0;
constexpr int kWaitKernel = 1;

// Work that leaves the numbers below `count` in a buffer, in any order.
class Experiment {
 public:
  Experiment(const std::string& name, int count) : count_(count) {
    std::ifstream file(fmt::format("{}/{}.cl", HEDDLE_BENCH_KERNELS, name));
    program = device.build({std::istreambuf_iterator<char>(file), {}}, "-cl-std=CL3.0");
    results = cl::Buffer(device.context, CL_MEM_READ_WRITE, count * sizeof(int));
  }

  double nanosecondsEach(const std::vector<cl::Kernel>& kernels) const {
    return nanosecondsEachOf([&] {
      for (const cl::Kernel& kernel : kernels) {
        device.queue.enqueueNDRangeKernel(kernel, cl::NullRange, count_, kGroupSize);
      }
    });
  }

  double nanosecondsEachOf(const std::function<void()>& enqueue) const {
    const auto run = [&] {
      enqueue();
      device.queue.finish();
    };
    run();
    const double seconds = medianSeconds(0.2, run);

    device.queue.enqueueFillBuffer(results, -1, 0, count_ * sizeof(int));
    run();
    check();
    return seconds * 1e9 / count_;
  }

  OpenDevice device;
  cl::Program program;
  cl::Buffer results;

 private:
  void check() const {
    std::vector<int> values(count_);
    device.queue.enqueueReadBuffer(results, CL_TRUE, 0, count_ * sizeof(int), values.data());
    std::ranges::sort(values);
    for (int index = 0; index < count_; ++index) {
      if (values[index] != index) throw std::runtime_error("a wrong result");
    }
  }

  int count_;
};

double packetCost(const std::string& suffix) {
  if (!OpenDevice().queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_PIPE_SUPPORT>()) return 0;

  const Experiment experiment("pipe_traffic", kPackets);
  const cl::Pipe pipe(experiment.device.context, sizeof(int), kPackets);
  cl::Kernel produce(experiment.program, ("produce" + suffix).c_str());
  cl::Kernel consume(experiment.program, ("consume" + suffix).c_str());
  produce.setArg(0, pipe);
  consume.setArg(0, pipe);
  consume.setArg(1, experiment.results);
  return experiment.nanosecondsEach({produce, consume});
}

double childCost(int flags) {
  const cl::Device device = OpenDevice().queue.getInfo<CL_QUEUE_DEVICE>();
  if (device.getInfo<CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES>() == 0) return 0;

  const Experiment experiment("child_launches", kChildren);
  const cl::DeviceCommandQueue queue(experiment.device.context, device,
                                     device.getInfo<CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE>());
  cl::Kernel spawn(experiment.program, "spawn");
  spawn.setArg(0, queue);
  spawn.setArg(1, experiment.results);
  spawn.setArg(2, flags);
  return experiment.nanosecondsEach({spawn});
}

// Each launch of the command buffer writes its own few numbers.
double replayCost() {
  constexpr int kLaunches = 1000;
  constexpr std::size_t kItems = 16;
  const Experiment experiment("small_launch", kLaunches * kItems);
  const cl::Device device = experiment.device.queue.getInfo<CL_QUEUE_DEVICE>();
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_command_buffer") == std::string::npos)
    return 0;

  const auto find = [&]<typename Function>(const char* name) {
    return reinterpret_cast<Function>(
        clGetExtensionFunctionAddressForPlatform(device.getInfo<CL_DEVICE_PLATFORM>(), name));
  };
  const auto create = find.operator()<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR");
  const auto record = find.operator()<clCommandNDRangeKernelKHR_fn>("clCommandNDRangeKernelKHR");
  const auto finalize =
      find.operator()<clFinalizeCommandBufferKHR_fn>("clFinalizeCommandBufferKHR");
  const auto enqueue = find.operator()<clEnqueueCommandBufferKHR_fn>("clEnqueueCommandBufferKHR");
  const auto release = find.operator()<clReleaseCommandBufferKHR_fn>("clReleaseCommandBufferKHR");

  cl_command_queue queue = experiment.device.queue();
  cl_command_buffer_khr buffer = create(1, &queue, nullptr, nullptr);
  cl::Kernel number(experiment.program, "number");
  number.setArg(0, experiment.results);
  for (int launch = 0; launch < kLaunches; ++launch) {
    number.setArg(1, static_cast<int>(launch * kItems));
    record(buffer, nullptr, nullptr, number(), 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr,
           nullptr);
  }
  finalize(buffer);

  const double cost =
      experiment.nanosecondsEachOf([&] { enqueue(0, nullptr, buffer, 0, nullptr, nullptr); });
  release(buffer);
  return cost * kItems;
}

struct Feature {
  const char* name;
  double (*measure)();
};

constexpr std::array kFeatures{
    Feature{"a packet through a pipe", [] { return packetCost(""); }},
    Feature{"the same, reserved by its group", [] { return packetCost("_reserved"); }},
    Feature{"a child launch that need not wait", [] { return childCost(kNoWait); }},
    Feature{"one that waits for its parent", [] { return childCost(kWaitKernel); }},
    Feature{"one launch of a replay of 1,000", replayCost},
};

double measureOn(const Driver& driver, const Feature& feature) {
  try {
    const DriverProcess process(driver, [&](const std::string&) {
      return fmt::to_string(explainingErrors(feature.measure));
    });
    return std::stod(process.ask("measure"));
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{} on {}: {}\n", feature.name, driver.name, error.what());
    return 0;
  }
}

}  // namespace

std::vector<FixedCost> measureFeatureCosts(const std::vector<Driver>& drivers, int rounds) {
  std::vector<FixedCost> costs;
  for (const Feature& feature : kFeatures) {
    std::vector<std::vector<double>> samples(drivers.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
        samples[driver].push_back(measureOn(drivers[driver], feature));
      }
    }

    FixedCost& row = costs.emplace_back(FixedCost{feature.name, "ns"});
    for (const std::vector<double>& ofDriver : samples) {
      const bool alwaysWorked = std::ranges::min(ofDriver) > 0;
      row.values.push_back(alwaysWorked ? std::optional(median(ofDriver)) : std::nullopt);
    }
  }
  return costs;
}

}  // namespace heddle::bench
