// What the object model needs of a device, whatever its kind.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/device_description.h"
#include "runtime/object.h"
#include "runtime/opencl.h"
#include "runtime/settings.h"

namespace heddle::protocol {
struct BinaryT;
struct KernelT;
}  // namespace heddle::protocol

namespace heddle::runtime {

class Command;
class Executable;
class KernelLaunch;
class MemoryDomain;

// The first byte of a box in memory, and the distances between its rows and its slices.
struct Pitched {
  std::byte* start;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;
};

class Device : public Object {
 public:
  static constexpr Kind kKind = Kind::Device;

  // Indices of a device's compute units.
  using Units = std::vector<unsigned>;
  using Partition = std::vector<cl_device_partition_property>;

  Device* parent() const { return parent_.get(); }
  const Partition& partition() const { return partition_; }

  virtual const DeviceDescription& description() const = 0;
  // Returns null if it works in the host's memory.
  virtual MemoryDomain* memoryDomain() = 0;

  // A GPU's driver must start to answer these, which a program that only lists it should not pay
  // for.
  // It is empty if the device can be used. Asking may start a vendor's driver.
  virtual std::string whyUnavailable() const { return ""; }
  virtual std::uint64_t memorySize() const = 0;
  virtual std::uint64_t cacheSize() const = 0;
  virtual unsigned computeUnits() const = 0;
  virtual unsigned clockMegahertz() const = 0;

  std::uint64_t maxAllocationSize() const { return memorySize() / 2; }

  // Groups the units by the NUMA node or cache that they share. The result is empty if that is not
  // known.
  virtual std::vector<Units> unitsSharing(cl_device_affinity_domain /*domain*/) const { return {}; }
  // Only a CPU is asked for one.
  virtual Ref<Device> subDevice(const Units& /*units*/, const Partition& /*partition*/) {
    return nullptr;
  }

  // Makes sure that `submit` can be called, or throws.
  virtual void prepare() = 0;

  // Takes a command whose dependencies have ended, and ends it later.
  virtual void submit(Command& command) noexcept = 0;

  // Whether this thread, which is the application's, may run commands itself.
  virtual bool acceptsCaller() const = 0;

  // A copy or fill of up to this many bytes takes less time to run than to submit.
  virtual std::size_t briefTransferSize() const = 0;

  // Lends this thread to the commands that `awaited` needs, for as long as that is of use.
  virtual void assist(const Command& awaited) = 0;

  // Loads a binary whose native code is for this device, and initializes its variables.
  virtual std::shared_ptr<Executable> load(std::shared_ptr<const protocol::BinaryT> binary) = 0;

  // Chooses the local size of a launch that gives none. No size of `global` may be 0.
  virtual Size3 suggestLocalSize(const protocol::KernelT& kernel, const Size3& global) const = 0;

  // Operations call these as they start. The work is done in the order of the calls, by the time
  // that the device ends their command. A region is measured in bytes, rows and slices.
  virtual void run(const KernelLaunch& launch) = 0;
  virtual void copy(Pitched to, Pitched from, Size3 region) = 0;
  virtual void fill(Pitched to, Size3 region, std::span<const std::byte> pattern) = 0;

  // Copies within the host's memory, outside of any command.
  virtual void copyOnHost(Pitched to, Pitched from, Size3 region) = 0;

 protected:
  Device(Device* parent, Partition partition) : parent_(parent), partition_(std::move(partition)) {}

 private:
  Ref<Device> parent_;
  Partition partition_;
};

}  // namespace heddle::runtime
