// The operations other than launches.
#pragma once

#include <functional>

#include "runtime/operation.h"

namespace heddle::runtime {

// One side of a transfer: a box in a memory object, or else at an address.
struct Place {
  Ref<Memory> memory;
  std::uintptr_t offset = 0;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;
  // Keeps alive what lies at the address, if that is not the application's.
  std::shared_ptr<const void> owner;

  // From the first byte of the region to its last.
  ByteRange extentOf(Size3 region) const;
  // Throws if the domain has no room for the memory object.
  Pitched boxIn(MemoryDomain* domain) const;
};

// A region is bytes, rows and slices.
class Copy final : public Operation {
 public:
  Copy(Device& device, cl_command_type type, const Place& to, const Place& from, Size3 region);

  cl_command_type type() const { return type_; }
  bool overlapsItself() const;

  std::span<const Access> accesses() const override { return accesses_; }
  void noteSharedMemory(SharedUse& use) const override;
  bool isBrief(const Device& device) const override;
  bool involvesHost() const override { return !accesses_[0].memory || !accesses_[1].memory; }

 private:
  void execute(Device& device) const override;
  Activity activity() const override;

  cl_command_type type_;
  std::array<Access, 2> accesses_;
  std::shared_ptr<const void> owner_;
  Pitched to_;
  Pitched from_;
  Size3 region_;
};

class Fill final : public Operation {
 public:
  Fill(Device& device, cl_command_type type, const Place& to, Size3 region,
       std::vector<std::byte> pattern);

  cl_command_type type() const { return type_; }

  std::span<const Access> accesses() const override { return {&access_, 1}; }
  void noteSharedMemory(SharedUse& use) const override { use.pointers.push_back(to_.start); }
  bool involvesHost() const override { return !access_.memory; }
  bool isBrief(const Device& device) const override;

 private:
  void execute(Device& device) const override;
  Activity activity() const override;

  cl_command_type type_;
  Access access_;
  Pitched to_;
  Size3 region_;
  std::vector<std::byte> pattern_;
};

// Only brings memory to a domain: a map, an unmap, or a migration that the application asks for.
class Migration final : public Operation {
 public:
  Migration(cl_command_type type, std::vector<Access> accesses);

  cl_command_type type() const { return type_; }

  std::span<const Access> accesses() const override { return accesses_; }
  bool isBrief(const Device& device) const override;
  bool involvesHost() const override { return true; }

 private:
  void execute(Device& device) const override;
  Activity activity() const override { return transferActivity(type_, 0); }

  cl_command_type type_;
  std::vector<Access> accesses_;
};

// Runs code of the application, which may not expect to run inside its own call.
class HostCall final : public Operation {
 public:
  HostCall(cl_command_type type, std::function<void()> function, std::vector<Access> accesses = {})
      : type_(type), function_(std::move(function)), accesses_(std::move(accesses)) {}

  cl_command_type type() const { return type_; }

  std::span<const Access> accesses() const override { return accesses_; }
  void noteSharedMemory(SharedUse& use) const override {
    use.isUnknown = type_ == CL_COMMAND_NATIVE_KERNEL;
  }
  bool avoidsCaller() const override { return true; }
  bool involvesHost() const override { return true; }

 private:
  void execute(Device& /*device*/) const override { function_(); }

  cl_command_type type_;
  std::function<void()> function_;
  std::vector<Access> accesses_;
};

}  // namespace heddle::runtime
