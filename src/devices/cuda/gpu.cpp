#include "devices/cuda/gpu.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/error.h"

namespace heddle::cuda {
namespace {

using runtime::Pitched;
using runtime::Size3;

constexpr int kOldestCapability = 8;

thread_local Gpu* currentGpu = nullptr;

// Merges the dimensions that lie back to back on both sides.
void flatten(Pitched& to, Pitched& from, Size3& region) {
  for (int round = 0; round < 2; ++round) {
    if (region[1] != 1 && (to.rowPitch != region[0] || from.rowPitch != region[0])) return;
    region = {region[0] * region[1], region[2], 1};
    to.rowPitch = to.slicePitch;
    from.rowPitch = from.slicePitch;
  }
}

}  // namespace

Gpu::Current::Current(Gpu& gpu) : outer_(currentGpu) {
  if (outer_ == &gpu) return;
  gpu.open();
  cuCtxPushCurrent(gpu.context_);
  currentGpu = &gpu;
}

Gpu::Current::~Current() {
  if (std::exchange(currentGpu, outer_) == outer_) return;
  CudaContext* popped = nullptr;
  cuCtxPopCurrent.attempt(&popped);
}

int Gpu::handle() const {
  check(cuInit.attempt(0), "cuInit", CL_DEVICE_NOT_AVAILABLE);
  int device = 0;
  busId_.empty() ? cuDeviceGet(&device, ordinal_) : cuDeviceGetByPCIBusId(&device, busId_.c_str());
  return device;
}

int Gpu::attribute(DeviceAttribute which) const {
  int value = 0;
  cuDeviceGetAttribute(&value, which, handle());
  return value;
}

std::uint64_t Gpu::memorySize() const {
  std::size_t size = 0;
  cuDeviceTotalMem(&size, handle());
  return size;
}

void Gpu::checkIsSupported() const {
  runtime::require(attribute(DeviceAttribute::CapabilityMajor) >= kOldestCapability,
                   CL_DEVICE_NOT_AVAILABLE, "the GPU's compute capability is below {}.0",
                   kOldestCapability);
}

void Gpu::open() {
  if (isOpen_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(mutex_);
  if (isOpen_) return;

  checkIsSupported();
  multiprocessors_ = attribute(DeviceAttribute::Multiprocessors);
  cuDevicePrimaryCtxRetain(&context_, handle());
  cuCtxPushCurrent(context_);
  const Result result = cuStreamCreate.attempt(&stream_, kStreamIsNonBlocking);
  CudaContext* popped = nullptr;
  cuCtxPopCurrent(&popped);
  check(result, "cuStreamCreate");
  isOpen_ = true;
}

void Gpu::releaseQuietly(const std::function<void()>& release) noexcept {
  try {
    const Current current(*this);
    release();
  } catch (const std::exception& error) {
    runtime::log(error.what());
  }
}

std::shared_ptr<std::byte> Gpu::allocateOnDevice(std::size_t size, cl_int code) {
  const Current current(*this);
  std::byte* block = nullptr;
  const Result result = cuMemAlloc.attempt(&block, size);
  runtime::require(result != Result::OutOfMemory, code, "the GPU has no room for {} bytes", size);
  check(result, "cuMemAlloc");
  return {block, [this](std::byte* start) { releaseQuietly([&] { cuMemFree(start); }); }};
}

std::shared_ptr<std::byte> Gpu::allocate(std::size_t size) {
  return allocateOnDevice(size, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

std::shared_ptr<std::byte> Gpu::allocateShared(std::size_t size, bool staysOnDevice) {
  if (staysOnDevice) return allocateOnDevice(size, CL_OUT_OF_RESOURCES);

  const Current current(*this);
  std::byte* block = nullptr;
  cuMemHostAlloc(&block, size, kPinnedForAllContexts);
  return {block, [this](std::byte* start) { releaseQuietly([&] { cuMemFreeHost(start); }); }};
}

std::shared_ptr<std::byte> Gpu::borrow(std::size_t size) {
  open();
  size = std::bit_ceil(std::max<std::size_t>(size, 1 << 20));
  const std::scoped_lock lock(mutex_);
  for (auto [kept, end] = keptBlocks_.equal_range(size); kept != end; ++kept) {
    if (kept->second.use_count() == 1) return kept->second;
  }
  return keptBlocks_.emplace(size, allocateOnDevice(size, CL_OUT_OF_RESOURCES))->second;
}

void Gpu::transfer(std::byte* to, const std::byte* from, std::size_t size) {
  const Current current(*this);
  copyRow(to, from, size);
  finish();
}

void Gpu::copyRow(std::byte* to, const std::byte* from, std::size_t size) {
  if (!staging_.copy(to, from, size)) cuMemcpyAsync(to, from, size, stream_);
}

void Gpu::finish() {
  const Current current(*this);
  cuStreamSynchronize(stream_);
}

void Gpu::copy(Pitched to, Pitched from, Size3 region) {
  const Current current(*this);
  flatten(to, from, region);
  if (region[0] == 0) return;
  if (region[1] == 1) return copyRow(to.start, from.start, region[0]);

  for (std::size_t slice = 0; slice < region[2]; ++slice) {
    const RowsCopy rows{
        .from = {.address = from.start + (slice * from.slicePitch), .pitch = from.rowPitch},
        .to = {.address = to.start + (slice * to.slicePitch), .pitch = to.rowPitch},
        .width = region[0],
        .height = region[1]};
    cuMemcpy2DAsync(&rows, stream_);
  }
}

void Gpu::fillRow(std::byte* row, std::size_t size, std::span<const std::byte> pattern) {
  const bool isKnown = memoryTypeOf(row) != MemoryType::Pageable;
  if (isKnown && std::ranges::count(pattern, pattern[0]) == std::ssize(pattern))
    return cuMemsetD8Async(row, static_cast<unsigned char>(pattern[0]), size, stream_);

  unsigned word = 0;
  if (isKnown && pattern.size() == sizeof word &&
      reinterpret_cast<std::uintptr_t>(row) % sizeof word == 0) {
    std::memcpy(&word, pattern.data(), sizeof word);
    return cuMemsetD32Async(row, word, size / sizeof word, stream_);
  }

  cuMemcpyAsync(row, pattern.data(), pattern.size(), stream_);
  for (std::size_t done = pattern.size(); done < size; done *= 2) {
    cuMemcpyAsync(row + done, row, std::min(done, size - done), stream_);
  }
}

// Fills the first row, and doubles what is filled along each dimension.
void Gpu::fill(Pitched to, Size3 region, std::span<const std::byte> pattern) {
  const Current current(*this);
  Pitched same = to;
  flatten(to, same, region);
  if (region[0] == 0) return;

  fillRow(to.start, region[0], pattern);
  Size3 done{region[0], 1, 1};
  for (const std::size_t dimension : {1, 2}) {
    while (done[dimension] < region[dimension]) {
      Size3 part = done;
      part[dimension] = std::min(done[dimension], region[dimension] - done[dimension]);
      Pitched rest = to;
      rest.start += done[dimension] * (dimension == 1 ? to.rowPitch : to.slicePitch);
      copy(rest, to, part);
      done[dimension] += part[dimension];
    }
  }
}

}  // namespace heddle::cuda
