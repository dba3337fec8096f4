#include "devices/cpu/device.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "devices/cpu/executable.h"
#include "devices/cpu/launch.h"
#include "devices/cpu/local_size.h"
#include "devices/cpu/pool.h"
#include "devices/cpu/processor.h"
#include "devices/cpu/stand_in.h"
#include "devices/cpu/transfer.h"
#include "devices/cpu/tuning.h"
#include "os/fork.h"
#include "os/machine.h"
#include "os/threads.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

using runtime::Pitched;
using runtime::Ref;
using runtime::Size3;

// A kernel's frames take at most 256 KiB. The rest is for what it calls.
constexpr std::size_t kStackForKernels = 384 << 10;

// The core of each compute unit. There are as many units as HEDDLE_THREADS says, or else as the
// affinity mask and the control group's quota allow, so a core may occur several times or never.
std::vector<int> coresOfComputeUnits() {
  const std::vector<int> allowed = os::allowedCores();
  const auto threads = runtime::settings().threads;
  const std::size_t count =
      threads ? *threads
              : os::coresWithinQuota(std::min<std::size_t>(allowed.size(), runtime::kMaxThreads));

  std::vector<int> cores(count);
  for (std::size_t unit = 0; unit < count; ++unit) {
    cores[unit] = allowed[unit * allowed.size() / count];
  }
  return cores;
}

// Returns the same text for all cores that share that NUMA node or cache.
std::optional<std::string> domainOf(int core, cl_device_affinity_domain domain) {
  if (domain == CL_DEVICE_AFFINITY_DOMAIN_NUMA) return os::numaNodeOf(core);
  return os::sharersOfCache(core,
                            1 + std::countr_zero(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE / domain));
}

class CpuDevice final : public runtime::Device {
 public:
  CpuDevice(runtime::DeviceDescription description, std::vector<int> cores,
            Device* parent = nullptr, Partition partition = {})
      : Device(parent, std::move(partition)),
        description_(std::move(description)),
        cores_(std::move(cores)) {
    if (!description_.isCpu()) ownMemory_.emplace(description_);
  }

  ~CpuDevice() override {
    if (const std::shared_ptr<Pool> pool = pool_.take()) pool->stop();
  }

  const runtime::DeviceDescription& description() const override { return description_; }
  runtime::MemoryDomain* memoryDomain() override { return ownMemory_ ? &*ownMemory_ : nullptr; }
  std::uint64_t memorySize() const override {
    return ownMemory_ ? ownMemory_->size() : hostMemorySize_;
  }
  std::uint64_t cacheSize() const override { return os::largestCacheSize(); }
  unsigned computeUnits() const override { return cores_.size(); }
  unsigned clockMegahertz() const override { return os::clockMegahertz(); }

  std::vector<Units> unitsSharing(cl_device_affinity_domain domain) const override {
    std::vector<std::string> names;
    std::vector<Units> groups;
    for (unsigned unit = 0; unit < cores_.size(); ++unit) {
      const auto name = domainOf(cores_[unit], domain);
      if (!name) return {};

      const std::size_t group = std::ranges::find(names, *name) - names.begin();
      if (group == names.size()) names.push_back(*name);
      groups.resize(names.size());
      groups[group].push_back(unit);
    }
    return groups;
  }

  Ref<Device> subDevice(const Units& units, const Partition& partition) override {
    std::vector<int> cores(units.size());
    std::ranges::transform(units, cores.begin(), [&](unsigned unit) { return cores_[unit]; });
    return runtime::make<CpuDevice>(description_, std::move(cores), this, partition);
  }

  void prepare() override { pool().start(); }

  void submit(runtime::Command& command) noexcept override {
    // In the child of a fork the pool may not be running yet, when a user event unblocks a command
    // that the parent enqueued.
    try {
      prepare();
      pool().submit(command);
    } catch (const std::exception& error) {
      runtime::log(error.what());
    }
  }

  bool acceptsCaller() const override { return !isConfined() && os::hasStack(kStackForKernels); }

  std::size_t briefTransferSize() const override { return tuning::kBriefTransferSize; }

  void assist(const runtime::Command& awaited) override {
    if (acceptsCaller()) pool().assist(awaited);
  }

  std::shared_ptr<runtime::Executable> load(
      std::shared_ptr<const protocol::BinaryT> binary) override {
    return std::make_shared<CpuExecutable>(std::move(binary), *this);
  }

  Size3 suggestLocalSize(const protocol::KernelT& kernel, const Size3& global) const override {
    return cpu::suggestLocalSize(kernel, global, description_, computeUnits());
  }

  void run(const runtime::KernelLaunch& launch) override {
    runLaunch(launch, pool(), computeUnits());
  }

  void copy(Pitched to, Pitched from, Size3 region) override { copyBox(pool(), to, from, region); }

  void copyOnHost(Pitched to, Pitched from, Size3 region) override { copy(to, from, region); }

  void fill(Pitched to, Size3 region, std::span<const std::byte> pattern) override {
    fillBox(pool(), to, region, pattern);
  }

 private:
  bool isConfined() const { return parent() != nullptr || runtime::settings().devices > 1; }
  Pool& pool() { return pool_.get(cores_, isConfined()); }

  runtime::DeviceDescription description_;
  std::uint64_t hostMemorySize_ = os::usableMemory();
  std::optional<StandInMemory> ownMemory_;
  std::vector<int> cores_;
  os::PerProcess<Pool> pool_;
};

}  // namespace

std::vector<Ref<runtime::Device>> openDevices() {
  auto description = describeProcessor();
  if (!description) {
    runtime::log(runtime::format("there is no device: {}", whyProcessorIsUnsupported()));
    return {};
  }
  const std::vector<int> cores = coresOfComputeUnits();
  const std::size_t count = runtime::settings().devices;
  if (runtime::settings().asGpu) description = describeStandIn(*description);
  std::vector<Ref<runtime::Device>> devices;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t first = index * cores.size() / count;
    const std::size_t end = std::max((index + 1) * cores.size() / count, first + 1);
    devices.emplace_back(runtime::make<CpuDevice>(
        *description, std::vector(cores.data() + first, cores.data() + end)));
  }
  return devices;
}

}  // namespace heddle::cpu
