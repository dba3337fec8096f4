// Large transfers between a GPU and ordinary memory of the host. The GPU reaches only pinned
// memory, and one thread cannot copy to or from that as fast as the bus moves it. So several
// threads do, each with a pinned block and a stream of its own.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "devices/cuda/driver.h"

namespace heddle::cuda {

class Gpu;

class Staging {
 public:
  explicit Staging(Gpu& gpu) : gpu_(gpu) {}

  // Waits for the GPU's stream, and copies. Returns false, and does nothing, if the driver would do
  // as well. The GPU is current.
  bool copy(std::byte* to, const std::byte* from, std::size_t size);

 private:
  struct Channel {
    std::shared_ptr<std::byte> block;
    CudaStream* stream = nullptr;
  };
  struct Transfer;

  bool openChannels(std::size_t count);
  void takeChunks(Transfer& transfer, const Channel& channel) noexcept;

  Gpu& gpu_;
  std::mutex mutex_;
  std::vector<Channel> channels_;
};

}  // namespace heddle::cuda
