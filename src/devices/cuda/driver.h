// The part of CUDA's driver API that Heddle uses. libcuda.so.1 is loaded at the first call, so
// neither building nor running needs a toolkit. Addresses are unified, and so are plain pointers.
#pragma once

#include <atomic>
#include <cstddef>

#include "runtime/opencl.h"

namespace heddle::cuda {

struct CudaContext;
struct CudaEvent;
struct CudaFunction;
struct CudaModule;
struct CudaStream;

enum class Result : int { Success = 0, OutOfMemory = 2, NotReady = 600 };

enum class DeviceAttribute : int {
  ClockKilohertz = 13,
  Multiprocessors = 16,
  CacheSize = 38,
  CapabilityMajor = 75,
};
enum class FunctionAttribute : int { MaxBlockSize = 0, MaxDynamicSharedSize = 8 };
enum class MemoryType : unsigned { Pageable = 0, Pinned = 1, Device = 2 };
enum class JitOption : int { ErrorLog = 5, ErrorLogSize = 6 };

inline constexpr unsigned kStreamIsNonBlocking = 1;
inline constexpr unsigned kEventHasNoTiming = 2;
inline constexpr unsigned kPinnedForAllContexts = 1;
inline constexpr int kPointerMemoryType = 2;
inline constexpr int kUnifiedMemory = 4;

// CUDA_MEMCPY2D.
struct RowsCopy {
  struct Side {
    std::size_t x = 0;
    std::size_t y = 0;
    int memoryType = kUnifiedMemory;
    const void* host = nullptr;
    const void* address = nullptr;
    void* array = nullptr;
    std::size_t pitch = 0;
  };

  Side from;
  Side to;
  std::size_t width = 0;
  std::size_t height = 0;
};

// Throws if a fork has cut this process off from the driver.
void checkIsUsable();

// Also throws if the library or the function is missing.
void* findDriverFunction(const char* name, std::atomic<void*>& known);

// Throws `code`, with the driver's words for the result.
void check(Result result, const char* action, cl_int code = CL_OUT_OF_RESOURCES);

MemoryType memoryTypeOf(const void* address);

template <typename... Parameters>
class DriverFunction {
 public:
  constexpr DriverFunction(const char* name) : name_(name) {}

  Result attempt(Parameters... arguments) const {
    return reinterpret_cast<Result (*)(Parameters...)>(findDriverFunction(name_, address_))(
        arguments...);
  }

  void operator()(Parameters... arguments) const { check(attempt(arguments...), name_); }

 private:
  const char* name_;
  mutable std::atomic<void*> address_ = nullptr;
};

inline constinit DriverFunction<unsigned> cuInit = "cuInit";
inline constinit DriverFunction<Result, const char**> cuGetErrorString = "cuGetErrorString";

inline constinit DriverFunction<int*> cuDeviceGetCount = "cuDeviceGetCount";
inline constinit DriverFunction<int*, int> cuDeviceGet = "cuDeviceGet";
inline constinit DriverFunction<int*, const char*> cuDeviceGetByPCIBusId = "cuDeviceGetByPCIBusId";
inline constinit DriverFunction<char*, int, int> cuDeviceGetName = "cuDeviceGetName";
inline constinit DriverFunction<int*, DeviceAttribute, int> cuDeviceGetAttribute =
    "cuDeviceGetAttribute";
inline constinit DriverFunction<std::size_t*, int> cuDeviceTotalMem = "cuDeviceTotalMem_v2";

inline constinit DriverFunction<CudaContext**, int> cuDevicePrimaryCtxRetain =
    "cuDevicePrimaryCtxRetain";
inline constinit DriverFunction<CudaContext*> cuCtxPushCurrent = "cuCtxPushCurrent_v2";
inline constinit DriverFunction<CudaContext**> cuCtxPopCurrent = "cuCtxPopCurrent_v2";

inline constinit DriverFunction<CudaStream**, unsigned> cuStreamCreate = "cuStreamCreate";
inline constinit DriverFunction<CudaStream*> cuStreamQuery = "cuStreamQuery";
inline constinit DriverFunction<CudaStream*> cuStreamSynchronize = "cuStreamSynchronize";
inline constinit DriverFunction<CudaEvent**, unsigned> cuEventCreate = "cuEventCreate";
inline constinit DriverFunction<CudaEvent*, CudaStream*> cuEventRecord = "cuEventRecord";
inline constinit DriverFunction<CudaEvent*> cuEventQuery = "cuEventQuery";
inline constinit DriverFunction<float*, CudaEvent*, CudaEvent*> cuEventElapsedTime =
    "cuEventElapsedTime";

inline constinit DriverFunction<std::byte**, std::size_t> cuMemAlloc = "cuMemAlloc_v2";
inline constinit DriverFunction<std::byte*> cuMemFree = "cuMemFree_v2";
inline constinit DriverFunction<std::byte**, std::size_t, unsigned> cuMemHostAlloc =
    "cuMemHostAlloc";
inline constinit DriverFunction<std::byte*> cuMemFreeHost = "cuMemFreeHost";
inline constinit DriverFunction<MemoryType*, int, const void*> cuPointerGetAttribute =
    "cuPointerGetAttribute";
inline constinit DriverFunction<void*, const void*, std::size_t, CudaStream*> cuMemcpyAsync =
    "cuMemcpyAsync";
inline constinit DriverFunction<const RowsCopy*, CudaStream*> cuMemcpy2DAsync =
    "cuMemcpy2DAsync_v2";
inline constinit DriverFunction<void*, unsigned char, std::size_t, CudaStream*> cuMemsetD8Async =
    "cuMemsetD8Async";
inline constinit DriverFunction<void*, unsigned, std::size_t, CudaStream*> cuMemsetD32Async =
    "cuMemsetD32Async";

inline constinit DriverFunction<CudaModule**, const char*, unsigned, const JitOption*, void**>
    cuModuleLoadDataEx = "cuModuleLoadDataEx";
inline constinit DriverFunction<CudaModule*> cuModuleUnload = "cuModuleUnload";
inline constinit DriverFunction<CudaFunction**, CudaModule*, const char*> cuModuleGetFunction =
    "cuModuleGetFunction";
inline constinit DriverFunction<std::byte**, std::size_t*, CudaModule*, const char*>
    cuModuleGetGlobal = "cuModuleGetGlobal_v2";
inline constinit DriverFunction<int*, FunctionAttribute, CudaFunction*> cuFuncGetAttribute =
    "cuFuncGetAttribute";
inline constinit DriverFunction<CudaFunction*, FunctionAttribute, int> cuFuncSetAttribute =
    "cuFuncSetAttribute";

// The grid's three sizes, the block's, and the size of the dynamic shared memory.
inline constinit DriverFunction<CudaFunction*, unsigned, unsigned, unsigned, unsigned, unsigned,
                                unsigned, unsigned, CudaStream*, const void* const*, void**>
    cuLaunchKernel = "cuLaunchKernel";

}  // namespace heddle::cuda
