#include "devices/cuda/device.h"

#include <cstring>

#include "devices/cuda/commands.h"
#include "devices/cuda/executable.h"
#include "devices/cuda/grid.h"
#include "devices/cuda/launch.h"
#include "os/nvidia.h"
#include "protocol/kernel_abi.h"
#include "runtime/error.h"

namespace heddle::cuda {
namespace {

using runtime::Pitched;
using runtime::Size3;

// All of this holds for every GPU that Heddle supports, so the driver need not be asked.
runtime::DeviceDescription describeGpu(std::string name) {
  return {
      .type = CL_DEVICE_TYPE_GPU,
      .name = std::move(name),
      .target = {protocol::kPtxLevel},
      .withheld = {runtime::kWithheldOnGpus.begin(), runtime::kWithheldOnGpus.end()},
      .cacheLineSize = 128,
      .localMemorySize = kHeddleLocalMemorySize,
      .constantMemorySize = 4 << 20,
      .bufferAlignment = protocol::kMemoryAlignment,
      .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
      .maxGroupSize = kHeddleMaxBlockSize,
      .maxItemSizes = {kHeddleMaxBlockSize, kHeddleMaxBlockSize, 64},
      .preferredGroupMultiple = kHeddleWarpSize,
      .subGroupSizes = {kHeddleWarpSize},
      .warpSize = kHeddleWarpSize,
  };
}

// It lives for as long as the process.
class GpuDevice final : public runtime::Device {
 public:
  GpuDevice(const os::NvidiaGpu& listed, int ordinal)
      : Device(nullptr, {}), description_(describeGpu(listed.name)), gpu_(listed.busId, ordinal) {}

  const runtime::DeviceDescription& description() const override { return description_; }
  runtime::MemoryDomain* memoryDomain() override { return &gpu_; }

  std::string whyUnavailable() const override {
    try {
      gpu_.checkIsSupported();
      return "";
    } catch (const runtime::Error& error) {
      return error.what();
    }
  }

  std::uint64_t memorySize() const override { return gpu_.memorySize(); }
  std::uint64_t cacheSize() const override { return gpu_.attribute(DeviceAttribute::CacheSize); }
  unsigned computeUnits() const override {
    return gpu_.attribute(DeviceAttribute::Multiprocessors);
  }
  unsigned clockMegahertz() const override {
    return gpu_.attribute(DeviceAttribute::ClockKilohertz) / 1000;
  }

  void prepare() override { commands_.start(); }
  void submit(runtime::Command& command) noexcept override { commands_.submit(command); }
  bool acceptsCaller() const override { return false; }
  std::size_t briefTransferSize() const override { return 0; }
  void assist(const runtime::Command& awaited) override { commands_.assist(awaited); }

  std::shared_ptr<runtime::Executable> load(
      std::shared_ptr<const protocol::BinaryT> binary) override {
    return std::make_shared<GpuExecutable>(std::move(binary), *this, gpu_);
  }

  Size3 suggestLocalSize(const protocol::KernelT& kernel, const Size3& global) const override {
    gpu_.open();
    return cuda::suggestLocalSize(kernel, global, gpu_.multiprocessors());
  }

  void run(const runtime::KernelLaunch& launch) override { runLaunch(gpu_, launch); }
  void copy(Pitched to, Pitched from, Size3 region) override { gpu_.copy(to, from, region); }
  void fill(Pitched to, Size3 region, std::span<const std::byte> pattern) override {
    gpu_.fill(to, region, pattern);
  }

  void copyOnHost(Pitched to, Pitched from, Size3 region) override {
    for (std::size_t slice = 0; slice < region[2]; ++slice) {
      for (std::size_t row = 0; row < region[1]; ++row) {
        std::memcpy(to.start + (slice * to.slicePitch) + (row * to.rowPitch),
                    from.start + (slice * from.slicePitch) + (row * from.rowPitch), region[0]);
      }
    }
  }

 private:
  runtime::DeviceDescription description_;
  mutable Gpu gpu_;
  Commands commands_{gpu_};
};

std::vector<os::NvidiaGpu> askDriverForGpus() {
  int count = 0;
  cuInit(0);
  cuDeviceGetCount(&count);

  std::vector<os::NvidiaGpu> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<char, 256> name{};
    cuDeviceGet(&device, ordinal);
    cuDeviceGetName(name.data(), name.size() - 1, device);
    gpus.push_back({name.data(), ""});
  }
  return gpus;
}

}  // namespace

std::vector<runtime::Ref<runtime::Device>> openDevices() {
  std::vector<runtime::Ref<runtime::Device>> devices;
  const auto listed = os::listNvidiaGpus();
  for (const os::NvidiaGpu& gpu : listed ? *listed : askDriverForGpus()) {
    devices.emplace_back(runtime::make<GpuDevice>(gpu, devices.size()));
  }
  runtime::require(!devices.empty(), CL_DEVICE_NOT_FOUND, "none of NVIDIA's is visible in /dev");
  return devices;
}

}  // namespace heddle::cuda
