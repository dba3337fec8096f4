#include "harness/kernel_timing.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <fstream>
#include <map>

#include "harness/machine.h"
#include "harness/opencl.h"
#include "harness/spirv_producer.h"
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

// A buffer, or an image if it has a shape.
class DeviceArray {
 public:
  DeviceArray(const OpenDevice& device, std::size_t size, const ImageShape* shape)
      : queue_(device.queue), size_(size) {
    if (shape == nullptr) {
      buffer_ = cl::Buffer(device.context, CL_MEM_READ_WRITE, size);
      return;
    }

    const cl::ImageFormat format(shape->order, shape->dataType);
    std::ranges::copy(std::array{shape->width, shape->height, shape->depth}, region_.begin());
    const auto [width, height, depth] = region_;
    if (depth == 1) {
      image_ =
          std::make_shared<cl::Image2D>(device.context, CL_MEM_READ_WRITE, format, width, height);
    } else {
      image_ = std::make_shared<cl::Image3D>(device.context, CL_MEM_READ_WRITE, format, width,
                                             height, depth);
    }
  }

  cl_mem handle() const { return image_ ? image_->get() : buffer_.get(); }

  void write(const Bytes& content) const {
    if (image_) {
      queue_.enqueueWriteImage(*image_, CL_TRUE, {}, region_, 0, 0, content.data());
    } else {
      queue_.enqueueWriteBuffer(buffer_, CL_TRUE, 0, size_, content.data());
    }
  }

  Bytes read() const {
    Bytes content(size_);
    if (image_) {
      queue_.enqueueReadImage(*image_, CL_TRUE, {}, region_, 0, 0, content.data());
    } else {
      queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, size_, content.data());
    }
    return content;
  }

 private:
  cl::CommandQueue queue_;
  std::size_t size_;
  cl::Buffer buffer_;
  std::shared_ptr<cl::Image> image_;
  std::array<std::size_t, 3> region_{};
};

// A workload on the one driver of this process.
class LoadedWorkload {
 public:
  LoadedWorkload(const Workload& workload, const std::string& source, const Driver& driver)
      : workload_(workload) {
    const cl::Program program = driver.spirvCommand.empty()
                                    ? device_.build(source, workload.buildOptions)
                                    : buildThroughSpirv(source, driver);
    for (const Launch& launch : workload.launches) {
      kernels_.try_emplace(launch.kernel, program, launch.kernel.c_str());
    }
    for (const Bytes& content : workload.buffers) {
      const auto image = workload.images.find(buffers_.size());
      buffers_.emplace_back(device_, content.size(),
                            image != workload.images.end() ? &image->second : nullptr);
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

  // Runs once from the initial content, and throws if the result is wrong. Returns the run's time.
  double check() {
    for (std::size_t index = 0; index < buffers_.size(); ++index) {
      buffers_[index].write(workload_.buffers[index]);
    }
    const double seconds = medianSeconds(0, [&] { run(); });

    for (const Expectation& expectation : workload_.expectations) {
      compare(expectation, buffers_[expectation.buffer].read().data());
    }
    return seconds;
  }

 private:
  cl::Program buildThroughSpirv(const std::string& source, const Driver& driver) const {
    const auto module = produceSpirv(driver.spirvCommand, source, workload_.buildOptions);
    if (!module) throw std::runtime_error("the command wrote no SPIR-V");
    const cl::Program program(
        clCreateProgramWithIL(device_.context(), module->data(), module->size(), nullptr));
    program.build(workload_.buildOptions.c_str());
    return program;
  }

  void setArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument) const {
    if (const auto* bytes = std::get_if<Bytes>(&argument)) {
      kernel.setArg(index, bytes->size(), bytes->data());
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      kernel.setArg(index, cl::Local(local->size));
    } else {
      cl_mem handle = buffers_[std::get<BufferArgument>(argument).buffer].handle();
      kernel.setArg(index, sizeof(cl_mem), static_cast<const void*>(&handle));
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
  std::vector<DeviceArray> buffers_;
};

// A request is "check", or the seconds for which to run; the answer is the time of one run.
DriverProcess::Answer answerRequests(const Workload& workload, const std::string& source,
                                     const Driver& driver, const FreshCache* cache = nullptr) {
  return
      [&, cache, loaded = std::shared_ptr<LoadedWorkload>()](const std::string& request) mutable {
        return explainingErrors([&]() -> std::string {
          if (!loaded) {
            if (cache != nullptr) cache->use();
            loaded = std::make_shared<LoadedWorkload>(workload, source, driver);
          }
          if (request == "check") return fmt::to_string(loaded->check());
          return fmt::to_string(medianSeconds(std::stod(request), [&] { loaded->run(); }));
        });
      };
}

// Both processes go on for the warm-up's time, as a program does that is worth timing.
std::array<double, kStages.size()> sampleStages(const Workload& workload, const std::string& source,
                                                const Driver& driver, const Schedule& schedule) {
  const FreshCache cache;
  std::array<double, kStages.size()> seconds{};
  for (const bool isFirst : {true, false}) {
    const DriverProcess process(driver, answerRequests(workload, source, driver, &cache));
    const auto ask = [&](const auto& request) {
      return std::stod(process.ask(fmt::to_string(request)));
    };
    seconds[isFirst ? 0 : 2] = ask("check");
    if (isFirst) seconds[1] = ask("check");
    ask(schedule.warmUpSeconds);
    if (!isFirst) seconds[3] = ask(schedule.roundSeconds);
    ask("check");
  }
  return seconds;
}

}  // namespace

StagesResult timeStages(const Benchmark& benchmark, const std::vector<Driver>& drivers,
                        const Schedule& schedule) {
  constexpr int kRounds = 3;
  const std::string source = readSource(benchmark);
  Workload workload(schedule.effort);
  benchmark.describe(workload);

  StagesResult result{.name = benchmark.name};
  for (const Driver& driver : drivers) {
    std::array<std::vector<double>, kStages.size()> samples;
    try {
      for (int round = 0; round < kRounds; ++round) {
        const auto seconds = sampleStages(workload, source, driver, schedule);
        for (std::size_t stage = 0; stage < kStages.size(); ++stage) {
          samples[stage].push_back(seconds[stage]);
        }
      }
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "{} on {}: {}\n", benchmark.name, driver.name, error.what());
      samples = {};
    }
    for (std::size_t stage = 0; stage < kStages.size(); ++stage) {
      result.seconds[stage].push_back(
          samples[stage].empty() ? std::nullopt : std::optional(median(samples[stage])));
    }
  }
  return result;
}

KernelResult timeKernel(const Benchmark& benchmark, const std::vector<Driver>& drivers,
                        const Schedule& schedule) {
  const std::string source = readSource(benchmark);
  Workload workload(schedule.effort);
  benchmark.describe(workload);

  std::deque<DriverProcess> processes;
  for (const Driver& driver : drivers) {
    processes.emplace_back(driver, answerRequests(workload, source, driver));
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

  // It takes its turns like a driver, since a shared host's bandwidth changes by the second.
  std::optional<PlainLoop> plainLoop;
  if (workload.bytes > 0 && schedule.roundSeconds > 0) plainLoop.emplace();

  std::vector<std::vector<double>> times(drivers.size());
  std::vector<double> bandwidths;
  for (int round = 0; round < schedule.rounds; ++round) {
    for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
      times[driver].push_back(ask(driver, fmt::to_string(schedule.roundSeconds)));
    }
    if (plainLoop) bandwidths.push_back(plainLoop->bytesPerSecond(schedule.roundSeconds));
  }

  KernelResult result{.name = benchmark.name, .flops = workload.flops, .bytes = workload.bytes};
  if (plainLoop) result.plainBytesPerSecond = median(bandwidths);
  for (std::size_t driver = 0; driver < drivers.size(); ++driver) {
    // By now a driver may run other code than it did at first.
    ask(driver, "check");
    result.seconds.push_back(failed[driver] ? std::nullopt : std::optional(median(times[driver])));
  }
  return result;
}

}  // namespace heddle::bench
