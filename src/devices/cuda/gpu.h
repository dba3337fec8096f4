// One GPU's memory and its stream, which does all of its work in order.
#pragma once

#include <map>
#include <mutex>

#include "devices/cuda/driver.h"
#include "devices/cuda/staging.h"
#include "runtime/device.h"
#include "runtime/memory_domain.h"

namespace heddle::cuda {

class Gpu final : public runtime::MemoryDomain {
 public:
  // While this lives, the thread's calls of the driver are for that GPU. The application may use
  // CUDA too, so its own context comes back afterwards.
  class Current {
   public:
    explicit Current(Gpu& gpu);
    Current(const Current&) = delete;
    ~Current();

   private:
    Gpu* outer_;
  };

  // It is found by its bus id, or by its ordinal if that is empty. This starts nothing.
  Gpu(std::string busId, int ordinal) : busId_(std::move(busId)), ordinal_(ordinal) {}

  // These three start the driver. All that follow also make a context, which takes longer.
  int attribute(DeviceAttribute which) const;
  std::uint64_t memorySize() const;
  void checkIsSupported() const;

  // Throws if the GPU is too old, or cannot be opened.
  void open();
  CudaStream* stream() const { return stream_; }
  unsigned multiprocessors() const { return multiprocessors_; }

  std::shared_ptr<std::byte> allocate(std::size_t size) override;
  std::shared_ptr<std::byte> allocateShared(std::size_t size, bool staysOnDevice) override;
  void transfer(std::byte* to, const std::byte* from, std::size_t size) override;

  // Allocates from blocks that are kept for reuse, since the driver takes long to free one.
  std::shared_ptr<std::byte> borrow(std::size_t size);

  // These only add to the stream, unless one side is ordinary memory of the host.
  void copy(runtime::Pitched to, runtime::Pitched from, runtime::Size3 region);
  void fill(runtime::Pitched to, runtime::Size3 region, std::span<const std::byte> pattern);
  void finish();

  // Calls `release` with this GPU current. It is for destructors, and so ignores a failure.
  void releaseQuietly(const std::function<void()>& release) noexcept;

 private:
  int handle() const;
  std::shared_ptr<std::byte> allocateOnDevice(std::size_t size, cl_int code);
  void copyRow(std::byte* to, const std::byte* from, std::size_t size);
  void fillRow(std::byte* row, std::size_t size, std::span<const std::byte> pattern);

  std::string busId_;
  int ordinal_;

  std::mutex mutex_;
  std::atomic<bool> isOpen_ = false;
  CudaContext* context_ = nullptr;
  CudaStream* stream_ = nullptr;
  unsigned multiprocessors_ = 0;
  // By their sizes. A block is lent while someone else holds it too.
  std::multimap<std::size_t, std::shared_ptr<std::byte>> keptBlocks_;
  Staging staging_{*this};
};

}  // namespace heddle::cuda
