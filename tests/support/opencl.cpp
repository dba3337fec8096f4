#include "support/opencl.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "support/process.h"

namespace heddle::test {
namespace {

thread_local std::string message;
// A command's failure may be reported on any thread.
std::mutex newestMutex;
std::string newestMessage;

bool isMode(std::string_view mode) {
  const char* chosen = std::getenv("HEDDLE_TEST_MODE");
  return chosen != nullptr && chosen == mode;
}

struct Session {
  Session() {
    if (isMode("two-devices")) {
      const auto units = info<cl_uint>(clGetDeviceInfo, rootDevice(), CL_DEVICE_MAX_COMPUTE_UNITS);
      const std::array<cl_device_partition_property, 5> halves{CL_DEVICE_PARTITION_BY_COUNTS,
                                                               units / 2, units / 2, 0, 0};
      check(clCreateSubDevices(rootDevice(), halves.data(), 2, devices.data(), nullptr));
    }

    if (isMode("two-roots"))
      check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 2, devices.data(), nullptr));

    const auto remember = [](const char* text, const void*, std::size_t, void*) {
      const std::scoped_lock lock(newestMutex);
      newestMessage = message = text;
    };
    context = create(clCreateContext, nullptr, 2, devices.data(), +remember, nullptr);
    for (const int side : {0, 1}) {
      queues[side] = create(clCreateCommandQueue, context, devices[side], 0);
    }
  }

  std::array<cl_device_id, 2> devices{rootDevice(), rootDevice()};
  Owned<cl_context> context;
  std::array<Owned<cl_command_queue>, 2> queues;
};

const Session& session() {
  static const Session session;
  return session;
}

Owned<cl_program> programForMode(const std::string& source, const std::string& options) {
  if (isMode("binary") || isMode("cache")) {
    const Outcome other = runProgram({BUILD_PROGRAM, options}, source, {"HEDDLE_TEST_MODE="});
    if (other.status == 0 && isMode("binary")) return programFromBinary(other.output);
  }
  return programFromSource(source);
}

template <typename T>
const T* dataOrNull(const std::vector<T>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

Error::Error(cl_int code, const std::string& details)
    : std::runtime_error("OpenCL error " + std::to_string(code) + ": " + details), code_(code) {}

void check(cl_int code) {
  if (code != CL_SUCCESS) throw Error(code, message);
}

std::string lastMessage() {
  const std::scoped_lock lock(newestMutex);
  return newestMessage;
}

void release(cl_device_id device) {
  clReleaseDevice(device);
}
void release(cl_context context) {
  clReleaseContext(context);
}
void release(cl_command_queue queue) {
  clReleaseCommandQueue(queue);
}
void release(cl_event event) {
  clReleaseEvent(event);
}
void release(cl_mem memory) {
  clReleaseMemObject(memory);
}
void release(cl_sampler sampler) {
  clReleaseSampler(sampler);
}
void release(cl_program program) {
  clReleaseProgram(program);
}
void release(cl_kernel kernel) {
  clReleaseKernel(kernel);
}

cl_platform_id platform() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  return platform;
}

cl_device_id rootDevice() {
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform(), isMode("gpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_DEFAULT, 1,
                       &device, nullptr));
  return device;
}

bool isGpu(int side) {
  return info<std::string>(clGetDeviceInfo, device(side), CL_DEVICE_NAME).starts_with("NVIDIA");
}

bool offers(const std::string& extension) {
  return (info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS) + ' ')
             .find(extension + ' ') != std::string::npos;
}

cl_context context() {
  return session().context;
}
cl_device_id device(int side) {
  return session().devices.at(side);
}
cl_command_queue queue(int side) {
  return session().queues.at(side);
}

Owned<cl_event> Kernel::enqueue(const Range& range, cl_command_queue target,
                                const std::vector<cl_event>& waitList) const {
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(target, get(), range.global.size(), dataOrNull(range.offset),
                               range.global.data(), dataOrNull(range.local), waitList.size(),
                               dataOrNull(waitList), &event));
  return Owned<cl_event>(event);
}

void Kernel::run(const Range& range) const {
  static std::atomic<unsigned> runs = 0;
  check(clFinish(queue()));
  const Owned<cl_event> launch = enqueue(range, queue(static_cast<int>(runs++ % 2)));
  cl_event event = launch;
  check(clWaitForEvents(1, &event));
}

Program::Program(const std::string& source, const std::string& options)
    : Program(programForMode(source, options), options) {}

Program::Program(const Owned<cl_program>& created, const std::string& options) : Owned(created) {
  const cl_int code = clBuildProgram(get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) throw Error(code, log());
}

std::string Program::log() const {
  return info<std::string>(clGetProgramBuildInfo, get(), device(), CL_PROGRAM_BUILD_LOG);
}

std::string Program::binary() const {
  const auto sizes = infoList<std::size_t>(clGetProgramInfo, get(), CL_PROGRAM_BINARY_SIZES);
  std::string bytes(sizes.front(), '\0');
  std::array<char*, 2> places{bytes.data(), nullptr};
  check(clGetProgramInfo(get(), CL_PROGRAM_BINARIES, sizeof places, places.data(), nullptr));
  return bytes;
}

Owned<cl_program> programFromSource(const std::string& source) {
  const char* text = source.c_str();
  const std::size_t length = source.size();
  return create(clCreateProgramWithSource, context(), 1, &text, &length);
}

Owned<cl_program> programFromBinary(const std::string& binary) {
  const auto devices = infoList<cl_device_id>(clGetContextInfo, context(), CL_CONTEXT_DEVICES);
  const std::vector lengths(devices.size(), binary.size());
  std::vector binaries(devices.size(), reinterpret_cast<const unsigned char*>(binary.data()));
  return create(clCreateProgramWithBinary, context(), devices.size(), devices.data(),
                lengths.data(), binaries.data(), nullptr);
}

}  // namespace heddle::test
