// OpenCL's C++ bindings, on an ICD loader that is loaded at the first call. So the command starts
// where there is none, and can say so.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/opencl.h>

#include <algorithm>

namespace heddle::cli {

// Throws if the loader or its function is missing.
void* findInLoader(const char* name);

template <std::size_t size>
struct Name {
  constexpr Name(const char (&given)[size]) { std::copy_n(given, size, text); }
  char text[size]{};
};

template <Name name, typename Function>
struct InLoader;

template <Name name, typename Result, typename... Parameters>
struct InLoader<name, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    return reinterpret_cast<decltype(&call)>(findInLoader(name.text))(arguments...);
  }
};

}  // namespace heddle::cli

#define IN_LOADER(name) heddle::cli::InLoader<#name, decltype(name)>::call

// NOLINTBEGIN(readability-identifier-naming)
#define clBuildProgram IN_LOADER(clBuildProgram)
#define clCreateBuffer IN_LOADER(clCreateBuffer)
#define clCreateCommandQueueWithProperties IN_LOADER(clCreateCommandQueueWithProperties)
#define clCreateContext IN_LOADER(clCreateContext)
#define clCreateContextFromType IN_LOADER(clCreateContextFromType)
#define clCreateKernel IN_LOADER(clCreateKernel)
#define clCreateProgramWithBinary IN_LOADER(clCreateProgramWithBinary)
#define clCreateProgramWithIL IN_LOADER(clCreateProgramWithIL)
#define clCreateProgramWithSource IN_LOADER(clCreateProgramWithSource)
#define clEnqueueNDRangeKernel IN_LOADER(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer IN_LOADER(clEnqueueReadBuffer)
#define clGetContextInfo IN_LOADER(clGetContextInfo)
#define clGetDeviceIDs IN_LOADER(clGetDeviceIDs)
#define clGetDeviceInfo IN_LOADER(clGetDeviceInfo)
#define clGetPlatformIDs IN_LOADER(clGetPlatformIDs)
#define clGetPlatformInfo IN_LOADER(clGetPlatformInfo)
#define clGetProgramBuildInfo IN_LOADER(clGetProgramBuildInfo)
#define clGetProgramInfo IN_LOADER(clGetProgramInfo)
#define clReleaseCommandQueue IN_LOADER(clReleaseCommandQueue)
#define clReleaseContext IN_LOADER(clReleaseContext)
#define clReleaseDevice IN_LOADER(clReleaseDevice)
#define clReleaseKernel IN_LOADER(clReleaseKernel)
#define clReleaseMemObject IN_LOADER(clReleaseMemObject)
#define clReleaseProgram IN_LOADER(clReleaseProgram)
#define clRetainDevice IN_LOADER(clRetainDevice)
#define clSetKernelArg IN_LOADER(clSetKernelArg)
// NOLINTEND(readability-identifier-naming)

#include <CL/opencl.hpp>
