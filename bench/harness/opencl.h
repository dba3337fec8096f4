#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/opencl.hpp>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace heddle::bench {

// --gpu sets this. It is in the environment, so that the processes of the drivers have it too.
inline constexpr const char* kWantsGpu = "HEDDLE_BENCH_GPU";

struct OpenDevice {
  cl::Context context{std::getenv(kWantsGpu) != nullptr ? cl_device_type{CL_DEVICE_TYPE_GPU}
                                                        : CL_DEVICE_TYPE_CPU};
  // The call of OpenCL 1.2, since Oclgrind's driver hangs in the later one.
  cl::CommandQueue queue{
      clCreateCommandQueue(context(), context.getInfo<CL_CONTEXT_DEVICES>().at(0)(), 0, nullptr)};

  cl::Program build(const std::string& source, const std::string& options = "") const {
    const cl::Program program(context, source);
    program.build(options.c_str());
    return program;
  }
};

// Runs `work`, and puts the code or the log of an OpenCL error into its message.
template <typename Work>
auto explainingErrors(const Work& work) {
  try {
    return work();
  } catch (const cl::BuildError& error) {
    throw std::runtime_error("the build failed: " + error.getBuildLog().at(0).second);
  } catch (const cl::Error& error) {
    throw std::runtime_error(std::string(error.what()) + " gave " + std::to_string(error.err()));
  }
}

}  // namespace heddle::bench
