#pragma once

#include <span>
#include <vector>

#include "runtime/executable.h"
#include "runtime/memory.h"
#include "runtime/program.h"

namespace heddle::runtime {

class Kernel : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Kernel;

  // What a launch must know of an argument beyond its bytes.
  struct Binding {
    bool isSet = false;
    WeakRef object;
    // These describe a raw pointer, such as an SVM argument. `reach` is the size of the block that
    // it points into.
    bool isPointer = false;
    bool isConcurrent = false;
    std::size_t reach = 0;
  };

  // Throws unless the program's executables have such a kernel, and agree on its arguments.
  Kernel(Program& program, std::string_view name);

  // The copy has the same argument values.
  Kernel(const Kernel& other);

  Program& program() const { return attachment_.program(); }

  // The description for the first device. All devices agree on the name and the arguments.
  const protocol::KernelT& description() const { return codes_.front().code->description(); }

  // Throws if the program was not built for that device.
  const std::shared_ptr<KernelCode>& codeFor(const Device& device) const;

  bool hasAllArguments() const { return std::ranges::all_of(bindings_, &Binding::isSet); }
  void unset(std::size_t index) { bindings_[index] = {}; }

  // The caller has checked that the argument is of the matching kind and size.
  void setValue(std::size_t index, const void* bytes);
  void setLocalSize(std::size_t index, std::uint64_t size);
  // A launch puts the address of a memory object in place of its own.
  void setObject(std::size_t index, const Object& object);
  void setPointer(std::size_t index, const void* pointer);

  // Records that the kernel follows pointers that it finds in memory.
  void allowIndirectAccess(std::size_t reach);

  // Sets whether such pointers may lead to any of the host's memory, as they may by default.
  void allowSystemPointers(bool isAllowed) { allowsSystemPointers_ = isAllowed; }

  // The block of argument values. A local argument holds its size here.
  std::span<const std::byte> arguments() const { return arguments_; }
  const std::vector<Binding>& bindings() const { return bindings_; }

  // The size of the largest block that the kernel may reach through pointers which it was not
  // passed, as far as the application has said. It is 0 if the kernel follows none.
  std::size_t indirectReach() const;

  // The size of its local variables and local arguments together, or UINT64_MAX if that overflows.
  std::uint64_t localMemorySize(const KernelCode& code) const;

 private:
  struct DeviceCode {
    const Device* device;
    std::shared_ptr<KernelCode> code;
  };

  void set(std::size_t index, const void* bytes, const Binding& binding);

  Program::Attachment attachment_;
  std::vector<DeviceCode> codes_;
  std::vector<std::byte> arguments_;
  std::vector<Binding> bindings_;
  std::size_t indirectReach_ = 0;
  bool allowsSystemPointers_ = true;
};

// The reach of a pointer about which nothing is known.
inline constexpr std::size_t kUnknownReach = SIZE_MAX;

}  // namespace heddle::runtime
