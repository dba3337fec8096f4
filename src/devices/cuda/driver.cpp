#include "devices/cuda/driver.h"

#include "os/dynamic_library.h"
#include "os/fork.h"
#include "runtime/error.h"

namespace heddle::cuda {

void checkIsUsable() {
  static const std::uint32_t generation = os::forkGeneration();
  runtime::require(generation == os::forkGeneration(), CL_OUT_OF_RESOURCES,
                   "the process forked after it had used a GPU, which the child cannot use");
}

void* findDriverFunction(const char* name, std::atomic<void*>& known) {
  checkIsUsable();
  if (void* address = known.load(std::memory_order_acquire)) return address;

  const auto library = os::DynamicLibrary::load("libcuda.so.1");
  void* address = library ? library.find(name) : nullptr;
  if (address == nullptr) {
    runtime::fail(CL_DEVICE_NOT_AVAILABLE, "NVIDIA's driver is missing or too old: {}",
                  os::DynamicLibrary::lastError());
  }
  return known = address;
}

void check(Result result, const char* action, cl_int code) {
  if (result == Result::Success) return;
  const char* words = nullptr;
  cuGetErrorString.attempt(result, &words);
  runtime::fail(code, "the GPU reports in {}: {}", action,
                words != nullptr ? words : "an unknown error");
}

MemoryType memoryTypeOf(const void* address) {
  MemoryType type{};
  const Result result = cuPointerGetAttribute.attempt(&type, kPointerMemoryType, address);
  return result == Result::Success ? type : MemoryType::Pageable;
}

}  // namespace heddle::cuda
