#include "runner.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CL/opencl.hpp>
#include <cmath>
#include <csignal>
#include <map>

#include "printer.h"

namespace heddle::differential {
namespace {

constexpr int kPatienceSeconds = 60;

using Bytes = std::vector<std::byte>;

std::size_t roundUp(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Where OpenCL C puts each lane of an array.
class Layout {
 public:
  explicit Layout(const Memory& memory) : count_(memory.count) {
    int alignment = 1;
    for (const Type field : memory.fields) {
      elementSize_ = roundUp(elementSize_, field.size());
      for (int component = 0; component < field.width; ++component) {
        slots_.push_back({field.component(), elementSize_ + component * field.bits() / 8});
      }
      elementSize_ += field.size();
      alignment = std::max(alignment, field.size());
    }
    elementSize_ = roundUp(elementSize_, alignment);
  }

  std::size_t size() const { return elementSize_ * count_; }
  Type typeOf(std::size_t lane) const { return slots_[lane % slots_.size()].type; }

  Bytes pack(const std::vector<Lane>& lanes) const {
    Bytes bytes(size());
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const bool isFloat = typeOf(lane).scalar == Scalar::Float;
      const Lane bits =
          isFloat ? std::bit_cast<std::uint32_t>(static_cast<float>(Type::realOf(lanes[lane])))
                  : lanes[lane];
      std::memcpy(&bytes[offsetOf(lane)], &bits, typeOf(lane).size());
    }
    return bytes;
  }

  Lane unpack(const Bytes& bytes, std::size_t lane) const {
    const Type type = typeOf(lane);
    Lane bits = 0;
    std::memcpy(&bits, &bytes[offsetOf(lane)], type.size());
    if (type.scalar != Scalar::Float) return type.wrap(bits);
    return type.round(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }

 private:
  struct Slot {
    Type type;
    std::size_t offset;
  };

  std::size_t offsetOf(std::size_t lane) const {
    return lane / slots_.size() * elementSize_ + slots_[lane % slots_.size()].offset;
  }

  std::size_t count_;
  std::size_t elementSize_ = 0;
  std::vector<Slot> slots_;
};

// The sign of a zero and the payload of a NaN are not specified for all operations.
bool isSame(Type type, Lane left, Lane right) {
  if (!type.isReal()) return left == right;
  const double a = Type::realOf(left);
  const double b = Type::realOf(right);
  return a == b || (std::isnan(a) && std::isnan(b));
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
  explicit Session(const Program& program) : program_(program), usage_(program) {}

  Outcome run(const Results& expected) {
    const cl::Program built(context_, printSource(program_));
    built.build(usage_.needsOpenCl3 ? "-w -cl-std=CL3.0" : "-w");
    cl::Kernel kernel(built, "generated");
    setArguments(kernel);

    const Launch& launch = program_.launch;
    queue_.enqueueNDRangeKernel(kernel, range(launch.offset), range(launch.global),
                                launch.driverChoosesGroups ? cl::NullRange : range(launch.local));
    queue_.finish();

    for (const auto& [id, buffer] : buffers_) {
      const std::string difference = compare(program_.memories[id], buffer, expected[id]);
      if (!difference.empty()) return {Outcome::Kind::WrongResult, difference};
    }
    return {Outcome::Kind::Agrees};
  }

 private:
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

      const Bytes content = Layout(memory).pack(memory.initial);
      if (memory.space == Space::Local) {
        kernel.setArg(index++, cl::Local(content.size()));
      } else if (memory.space == Space::Private) {
        kernel.setArg(index++, content.size(), content.data());
      } else if (memory.aliasOf >= 0) {
        kernel.setArg(index++, buffers_.at(memory.aliasOf));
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
  std::string compare(const Memory& memory, const cl::Buffer& buffer,
                      const std::vector<Lane>& expected) const {
    const Layout layout(memory);
    Bytes content(layout.size());
    queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, content.size(), content.data());

    std::string differences;
    int count = 0;
    for (std::size_t lane = 0; lane < expected.size(); ++lane) {
      const Type type = layout.typeOf(lane);
      const Lane actual = layout.unpack(content, lane);
      if (isSame(type, actual, expected[lane]) || ++count > 4) continue;

      const int lanes = memory.lanesPerElement();
      differences += fmt::format("\n  {}[{}]{} is {}, not {}; it was {}", memory.name, lane / lanes,
                                 lanes > 1 ? fmt::format(" component {}", lane % lanes) : "",
                                 printLane(type, actual), printLane(type, expected[lane]),
                                 printLane(type, memory.initial[lane]));
    }
    return count == 0 ? "" : fmt::format("{} wrong values{}", count, differences);
  }

  const Program& program_;
  Usage usage_;
  cl::Context context_{CL_DEVICE_TYPE_CPU};
  cl::CommandQueue queue_{context_};
  std::map<int, cl::Buffer> buffers_;
};

Outcome runHere(const Program& program, const Results& expected) try {
  return Session(program).run(expected);
} catch (const cl::BuildError& error) {
  return {Outcome::Kind::BuildFailure, "the build failed:\n" + error.getBuildLog().at(0).second};
} catch (const cl::Error& error) {
  return {Outcome::Kind::ApiError, fmt::format("{} gave {}", error.what(), error.err())};
}

}  // namespace

Outcome runOnDriver(const Program& program, const Results& expected,
                    const Configuration& configuration) {
  std::fflush(nullptr);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> detail(std::tmpfile(), std::fclose);
  const pid_t child = detail ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");

  if (child == 0) {
    setenv("HEDDLE_CPU", configuration.cpu.c_str(), 1);
    setenv("HEDDLE_SPECIALIZE", configuration.specialize.c_str(), 1);
    setenv("HEDDLE_CACHE", "0", 1);
    alarm(kPatienceSeconds);
    const Outcome outcome = runHere(program, expected);
    std::fputs(outcome.detail.c_str(), detail.get());
    std::fflush(detail.get());
    _exit(static_cast<int>(outcome.kind));
  }

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGALRM) return {Outcome::Kind::Hang, "it did not finish"};
    return {Outcome::Kind::Crash, fmt::format("it crashed: {}", strsignal(WTERMSIG(status)))};
  }

  std::string text(4000, '\0');
  text.resize(std::max<ssize_t>(pread(fileno(detail.get()), text.data(), text.size(), 0), 0));
  return {static_cast<Outcome::Kind>(WEXITSTATUS(status)), text};
}

}  // namespace heddle::differential
