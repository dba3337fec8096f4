#include "harness/kernel_timing.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <fstream>
#include <map>

#include "harness/opencl.h"
#include "harness/timing.h"

namespace heddle::bench {
namespace {

std::string readSource(const Benchmark& benchmark) {
  const std::string path = fmt::format("{}/{}.cl", HEDDLE_BENCH_KERNELS, benchmark.name);
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

cl::NDRange toNdRange(const Range& range) {
  switch (range.size()) {
    case 1: return cl::NDRange(range[0]);
    case 2: return cl::NDRange(range[0], range[1]);
    case 3: return cl::NDRange(range[0], range[1], range[2]);
    default: return cl::NullRange;
  }
}

// A workload on the one driver of this process.
class LoadedWorkload {
 public:
  LoadedWorkload(const Workload& workload, const std::string& source) : workload_(workload) {
    const cl::Program program = device_.build(source, workload.buildOptions);
    for (const Launch& launch : workload.launches) {
      kernels_.try_emplace(launch.kernel, program, launch.kernel.c_str());
    }
    for (const Bytes& content : workload.buffers) {
      buffers_.emplace_back(device_.context, CL_MEM_READ_WRITE, content.size());
    }
  }

  void run() {
    for (const Launch& launch : workload_.launches) {
      cl::Kernel& kernel = kernels_.at(launch.kernel);
      for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
        setArgument(kernel, index, launch.arguments[index]);
      }
      device_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, toNdRange(launch.global),
                                         toNdRange(launch.local));
    }
    device_.queue.finish();
  }

  // Runs once from the initial content, and throws if the result is wrong.
  void check() {
    for (std::size_t index = 0; index < buffers_.size(); ++index) {
      const Bytes& content = workload_.buffers[index];
      device_.queue.enqueueWriteBuffer(buffers_[index], CL_TRUE, 0, content.size(), content.data());
    }
    run();

    for (const Expectation& expectation : workload_.expectations) {
      const cl::Buffer& buffer = buffers_[expectation.buffer];
      void* content = device_.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0,
                                                     buffer.getInfo<CL_MEM_SIZE>());
      compare(expectation, static_cast<const std::byte*>(content));
      device_.queue.enqueueUnmapMemObject(buffer, content);
    }
  }

 private:
  void setArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument) const {
    if (const auto* bytes = std::get_if<Bytes>(&argument)) {
      kernel.setArg(index, bytes->size(), bytes->data());
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      kernel.setArg(index, cl::Local(local->size));
    } else {
      kernel.setArg(index, buffers_[std::get<BufferArgument>(argument).buffer]);
    }
  }

  static void compare(const Expectation& expectation, const std::byte* content) {
    for (std::size_t sample = 0; sample < expectation.values.size(); ++sample) {
      const std::size_t index = sample * expectation.stride;
      const double actual = expectation.element(content, index);
      const double expected = expectation.values[sample];
      const double allowed = expectation.tolerance * std::max(1.0, std::abs(expected));
      if (std::abs(actual - expected) <= allowed) continue;

      throw std::runtime_error(fmt::format("element {} of buffer {} is {}, not {}", index,
                                           expectation.buffer, actual, expected));
    }
  }

  const Workload& workload_;
  OpenDevice device_;
  std::map<std::string, cl::Kernel> kernels_;
  std::vector<cl::Buffer> buffers_;
};

// A request is "check", or the seconds for which to run; the answer to that is the time of one run.
DriverProcess::Answer answerRequests(const Workload& workload, const std::string& source) {
  return [&, loaded = std::shared_ptr<LoadedWorkload>()](const std::string& request) mutable {
    return explainingErrors([&]() -> std::string {
      if (!loaded) loaded = std::make_shared<LoadedWorkload>(workload, source);
      if (request == "check") {
        loaded->check();
        return "0";
      }
      return fmt::to_string(medianSeconds(std::stod(request), [&] { loaded->run(); }));
    });
  };
}

}  // namespace

KernelResult timeKernel(const Benchmark& benchmark, const std::vector<Driver>& drivers,
                        const Schedule& schedule) {
  const std::string source = readSource(benchmark);
  Workload workload(schedule.effort);
  benchmark.describe(workload);

  std::deque<DriverProcess> processes;
  for (const Driver& driver : drivers) {
    processes.emplace_back(driver, answerRequests(workload, source));
  }

  std::vector<bool> failed(drivers.size());
  const auto ask = [&](std::size_t driver, const std::string& request) {
    try {
      if (!failed[driver]) return std::stod(processes[driver].ask(request));
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "{} on {}: {}\n", benchmark.name, drivers[driver].name, error.what());
      failed[driver] = true;
    }
    return 0.0;
  };

  for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
    ask(driver, "check");
    ask(driver, fmt::to_string(schedule.warmUpSeconds));
  }

  std::vector<std::vector<double>> times(drivers.size());
  for (int round = 0; round < schedule.rounds; ++round) {
    for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
      times[driver].push_back(ask(driver, fmt::to_string(schedule.roundSeconds)));
    }
  }

  KernelResult result{.name = benchmark.name, .flops = workload.flops, .bytes = workload.bytes};
  for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
    // By now a driver may run other code than it did at first.
    ask(driver, "check");
    result.seconds.push_back(failed[driver] ? std::nullopt : std::optional(median(times[driver])));
  }
  return result;
}

}  // namespace heddle::bench
