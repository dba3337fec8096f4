#include "devices/cuda/staging.h"

#include <algorithm>
#include <cstring>

#include "devices/cuda/gpu.h"
#include "devices/cuda/tuning.h"
#include "os/machine.h"
#include "os/threads.h"
#include "runtime/error.h"

namespace heddle::cuda {

using tuning::kStagedChunkSize;

struct Staging::Transfer {
  std::byte* to;
  const std::byte* from;
  std::size_t size;
  bool isUpload;
  std::atomic<std::int32_t> running;

  std::atomic<std::size_t> next = 0;
  std::once_flag hasFailed;
  std::exception_ptr failure;
};

bool Staging::copy(std::byte* to, const std::byte* from, std::size_t size) {
  if (size < 2 * tuning::kStagedBytesPerThread) return false;
  const MemoryType target = memoryTypeOf(to);
  const MemoryType source = memoryTypeOf(from);
  const bool isUpload = source == MemoryType::Pageable && target == MemoryType::Device;
  if (!isUpload && (source != MemoryType::Device || target != MemoryType::Pageable)) return false;

  const std::size_t threads = std::min({size / tuning::kStagedBytesPerThread,
                                        tuning::kMaxStagingThreads, os::allowedCores().size()});
  const std::scoped_lock lock(mutex_);
  if (threads < 2 || !openChannels(threads)) return false;
  gpu_.finish();

  const auto transfer = std::make_shared<Transfer>(to, from, size, isUpload, threads);
  for (std::size_t index = 1; index < threads; ++index) {
    try {
      os::startThread("heddle-transfer",
                      [this, transfer, index] { takeChunks(*transfer, channels_[index]); });
    } catch (const std::exception&) {
      // The other threads take its share.
      --transfer->running;
    }
  }
  takeChunks(*transfer, channels_.front());
  while (const std::int32_t running = transfer->running) {
    os::sleepOn(transfer->running, running);
  }
  if (transfer->failure) std::rethrow_exception(transfer->failure);
  return true;
}

bool Staging::openChannels(std::size_t count) try {
  while (channels_.size() < count) {
    Channel channel{gpu_.allocateShared(kStagedChunkSize, false)};
    cuStreamCreate(&channel.stream, kStreamIsNonBlocking);
    channels_.push_back(std::move(channel));
  }
  return true;
} catch (const runtime::Error& error) {
  runtime::log(error.what());
  return false;
}

void Staging::takeChunks(Transfer& transfer, const Channel& channel) noexcept {
  try {
    const Gpu::Current current(gpu_);
    std::byte* block = channel.block.get();
    for (std::size_t start = 0;
         (start = transfer.next.fetch_add(kStagedChunkSize)) < transfer.size;) {
      const std::size_t size = std::min(kStagedChunkSize, transfer.size - start);
      std::byte* to = transfer.to + start;
      const std::byte* from = transfer.from + start;

      if (transfer.isUpload) std::memcpy(block, from, size);
      cuMemcpyAsync(transfer.isUpload ? to : block, transfer.isUpload ? block : from, size,
                    channel.stream);
      cuStreamSynchronize(channel.stream);
      if (!transfer.isUpload) std::memcpy(to, block, size);
    }
  } catch (...) {
    std::call_once(transfer.hasFailed, [&] { transfer.failure = std::current_exception(); });
  }
  if (--transfer.running == 0) os::wake(transfer.running);
}

}  // namespace heddle::cuda
