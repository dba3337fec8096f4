#include "runner.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CL/opencl.hpp>
#include <cmath>
#include <csignal>
#include <map>
#include <sstream>

#include "harness/spirv_producer.h"
#include "layout.h"
#include "printer.h"

namespace heddle::differential {
namespace {

constexpr int kPatienceSeconds = 60;
constexpr std::array<std::size_t, 3> kOrigin{};

// The sign of a zero and the payload of a NaN are not specified for all operations.
bool isClose(Type type, Lane actual, Lane expected, double tolerance) {
  if (!type.isReal()) {
    const Integer difference = type.integerOf(actual) - type.integerOf(expected);
    return std::abs(static_cast<double>(difference)) <= tolerance;
  }

  const double a = Type::realOf(actual);
  const double b = Type::realOf(expected);
  if (!std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
}

cl::ImageFormat formatOf(Type pixel) {
  constexpr std::array<cl_channel_type, 6> kIntegers{CL_SIGNED_INT8,  CL_UNSIGNED_INT8,
                                                     CL_SIGNED_INT16, CL_UNSIGNED_INT16,
                                                     CL_SIGNED_INT32, CL_UNSIGNED_INT32};
  const cl_channel_order order = pixel.isVector() ? CL_RGBA : CL_R;
  return {order, pixel.isReal() ? CL_FLOAT : kIntegers.at(static_cast<int>(pixel.scalar))};
}

std::array<std::size_t, 3> regionOf(const Memory& image) {
  const std::size_t width = image.imageWidth;
  return {width, image.count / width, 1};
}

// A copy that ends, or else starts, at an inaccessible page, so that a stray lane crashes.
std::byte* copyBesideGuardPage(const Bytes& content, bool atEnd) {
  constexpr std::size_t kGuard = 1 << 20;
  const std::size_t size = roundUp(content.size(), sysconf(_SC_PAGESIZE));
  void* region = mmap(nullptr, size + 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::byte* pages = static_cast<std::byte*>(region) + kGuard;
  mprotect(pages, size, PROT_READ | PROT_WRITE);

  std::byte* start = atEnd ? pages + size - content.size() : pages;
  std::ranges::copy(content, start);
  return start;
}

class Session {
 public:
  Session(const Program& program, cl_device_type type)
      : program_(program), deviceType_(type), usage_(program) {}

  Outcome run(const Results& expected, const Configuration& configuration) {
    // The reference rounds correctly, which a GPU does only on request.
    const char* options = usage_.needsOpenCl3
                              ? "-w -cl-fp32-correctly-rounded-divide-sqrt -cl-std=CL3.0"
                              : "-w -cl-fp32-correctly-rounded-divide-sqrt";
    cl::Program built(context_, printSource(program_));
    if (!configuration.spirvCommand.empty()) {
      const auto module =
          bench::produceSpirv(configuration.spirvCommand, printSource(program_), options);
      if (!module) return {Outcome::Kind::NoSpirv};
      built = cl::Program(context_, *module);
    }
    built.build(options);
    cl::Kernel kernel(built, "generated");
    setArguments(kernel);

    Outcome outcome = launchAndCompare(kernel, expected);
    for (int number = 2; number <= configuration.launches && outcome.kind == Outcome::Kind::Agrees;
         ++number) {
      restoreMemories();
      outcome = launchAndCompare(kernel, expected);
      outcome.detail = fmt::format("at launch {}, {}", number, outcome.detail);
    }
    return outcome;
  }

 private:
  Outcome launchAndCompare(const cl::Kernel& kernel, const Results& expected) {
    const Launch& launch = program_.launch;
    queue_.enqueueNDRangeKernel(kernel, range(launch.offset), range(launch.global),
                                launch.driverChoosesGroups ? cl::NullRange : range(launch.local));
    queue_.finish();

    for (const int id : usage_.memories) {
      if (!buffers_.contains(id) && !images_.contains(id)) continue;
      const std::string difference = compare(program_.memories[id], download(id), expected[id]);
      if (!difference.empty()) return {Outcome::Kind::WrongResult, difference};
    }
    return {Outcome::Kind::Agrees};
  }

  void restoreMemories() {
    for (const auto& [id, buffer] : buffers_) {
      const Bytes content = initialContent(id);
      queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, content.size(), content.data());
    }
    for (const auto& [id, image] : images_) {
      queue_.enqueueWriteImage(image, CL_TRUE, kOrigin, regionOf(program_.memories[id]), 0, 0,
                               initialContent(id).data());
    }
  }

  Bytes initialContent(int id) const {
    return Layout(program_.memories[id]).pack(program_.memories[id].initial);
  }

  Bytes download(int id) const {
    const Memory& memory = program_.memories[id];
    Bytes content(Layout(memory).size());
    if (memory.isImage()) {
      queue_.enqueueReadImage(images_.at(id), CL_TRUE, kOrigin, regionOf(memory), 0, 0,
                              content.data());
    } else {
      queue_.enqueueReadBuffer(buffers_.at(id), CL_TRUE, 0, content.size(), content.data());
    }
    return content;
  }

  cl::NDRange range(const std::array<std::uint64_t, 3>& sizes) const {
    switch (program_.launch.dimensions) {
      case 1: return {sizes[0]};
      case 2: return {sizes[0], sizes[1]};
      default: return {sizes[0], sizes[1], sizes[2]};
    }
  }

  void setArguments(cl::Kernel& kernel) {
    cl_uint index = 0;
    for (const int id : usage_.memories) {
      const Memory& memory = program_.memories[id];
      if (!memory.isArgument) continue;

      const Bytes content = initialContent(id);
      if (memory.space == Space::Local) {
        kernel.setArg(index++, cl::Local(content.size()));
      } else if (memory.space == Space::Private) {
        kernel.setArg(index++, content.size(), content.data());
      } else if (memory.aliasOf >= 0) {
        kernel.setArg(index++, buffers_.at(memory.aliasOf));
      } else if (memory.isImage()) {
        const auto [width, height, depth] = regionOf(memory);
        images_[id] = cl::Image2D(context_, CL_MEM_USE_HOST_PTR, formatOf(memory.fields[0]), width,
                                  height, 0, copyBesideGuardPage(content, id % 4 != 3));
        kernel.setArg(index++, images_[id]);
      } else {
        buffers_[id] = cl::Buffer(context_, CL_MEM_USE_HOST_PTR, content.size(),
                                  copyBesideGuardPage(content, id % 4 != 3));
        kernel.setArg(index++, buffers_[id]);
      }
    }

    for (const int id : usage_.variables) {
      const Variable& variable = program_.variables[id];
      if (!variable.isArgument) continue;
      const Bytes content =
          Layout({.fields = {variable.type}, .count = 1}).pack({variable.initial});
      kernel.setArg(index++, content.size(), content.data());
    }
  }

  // Empty if they agree.
  static std::string compare(const Memory& memory, const Bytes& content,
                             const std::vector<Lane>& expected) {
    const Layout layout(memory);
    std::string differences;
    int count = 0;
    for (std::size_t lane = 0; lane < expected.size(); ++lane) {
      const Type type = layout.typeOf(lane);
      const Lane actual = layout.unpack(content, lane);
      if (isClose(type, actual, expected[lane], memory.tolerance) || ++count > 4) continue;

      const int lanes = memory.lanesPerElement();
      differences += fmt::format("\n  {}[{}]{} is {}, not {}; it was {}", memory.name, lane / lanes,
                                 lanes > 1 ? fmt::format(" component {}", lane % lanes) : "",
                                 printLane(type, actual), printLane(type, expected[lane]),
                                 printLane(type, memory.initial[lane]));
    }
    return count == 0 ? "" : fmt::format("{} wrong values{}", count, differences);
  }

  const Program& program_;
  cl_device_type deviceType_;
  Usage usage_;
  cl::Context context_{deviceType_};
  cl::CommandQueue queue_{context_};
  std::map<int, cl::Buffer> buffers_;
  std::map<int, cl::Image2D> images_;
};

Outcome runHere(const Program& program, const Results& expected,
                const Configuration& configuration) try {
  return Session(program, configuration.onGpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU)
      .run(expected, configuration);
} catch (const cl::BuildError& error) {
  return {Outcome::Kind::BuildFailure, "the build failed:\n" + error.getBuildLog().at(0).second};
} catch (const cl::Error& error) {
  return {Outcome::Kind::ApiError, fmt::format("{} gave {}", error.what(), error.err())};
}

// What a child process writes, for its parent to read.
class Transcript {
 public:
  Transcript() {
    if (!file_) throw std::system_error(errno, std::generic_category(), "cannot make a file");
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string text(lseek(descriptor(), 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(pread(descriptor(), text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

// Such as the report of a sanitizer.
void passOnAllButLog(const std::string& errors) {
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("heddle: ")) fmt::print(stderr, "{}\n", line);
  }
}

}  // namespace

Outcome runOnDriver(const Program& program, const Results& expected,
                    const Configuration& configuration) {
  std::fflush(nullptr);
  const Transcript detail;
  const Transcript errors;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");

  if (child == 0) {
    configuration.putInEnvironment();
    dup2(errors.descriptor(), STDERR_FILENO);
    alarm(kPatienceSeconds);
    const Outcome outcome = runHere(program, expected, configuration);
    dprintf(detail.descriptor(), "%s", outcome.detail.c_str());
    _exit(static_cast<int>(outcome.kind));
  }

  int status = 0;
  waitpid(child, &status, 0);
  const std::string log = errors.text();
  passOnAllButLog(log);

  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGALRM) return {Outcome::Kind::Hang, "it did not finish"};
    return {Outcome::Kind::Crash, fmt::format("it crashed: {}", strsignal(WTERMSIG(status)))};
  }

  return {static_cast<Outcome::Kind>(WEXITSTATUS(status)), detail.text(), firedInLog(log)};
}

}  // namespace heddle::differential
