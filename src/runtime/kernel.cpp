#include "runtime/kernel.h"

#include <algorithm>
#include <cstring>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

bool haveSameArguments(const protocol::KernelT& first, const protocol::KernelT& second) {
  const auto shape = [](const auto& argument) {
    return std::tie(argument->kind, argument->offset, argument->size, argument->type_name);
  };
  return std::ranges::equal(first.arguments, second.arguments, {}, shape, shape);
}

}  // namespace

Kernel::Kernel(Program& program, std::string_view name)
    : ContextObject(program.context()), attachment_(program) {
  bool isBuilt = false;
  bool isMissingSomewhere = false;
  for (const Ref<Device>& device : program.devices()) {
    const std::shared_ptr<Executable> executable = program.buildFor(*device).executable;
    if (!executable) continue;

    isBuilt = true;
    if (KernelCode* code = executable->findKernel(name)) {
      codes_.push_back({device.get(), {executable, code}});
    } else {
      isMissingSomewhere = true;
    }
  }
  require(isBuilt, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  require(!codes_.empty(), CL_INVALID_KERNEL_NAME, "the program has no kernel named {:?}", name);

  const auto agrees = [&](const DeviceCode& other) {
    return haveSameArguments(description(), other.code->description());
  };
  require(!isMissingSomewhere && std::ranges::all_of(codes_, agrees), CL_INVALID_KERNEL_DEFINITION,
          "kernel {} is not the same on all devices", name);

  arguments_.resize(description().arguments_size);
  bindings_.resize(description().arguments.size());
}

Kernel::Kernel(const Kernel& other)
    : ContextObject(other.context()),
      attachment_(other.attachment_),
      codes_(other.codes_),
      arguments_(other.arguments_),
      bindings_(other.bindings_),
      indirectReach_(other.indirectReach_),
      allowsSystemPointers_(other.allowsSystemPointers_) {}

const std::shared_ptr<KernelCode>& Kernel::codeFor(const Device& device) const {
  const auto found = std::ranges::find(codes_, &device, &DeviceCode::device);
  if (found != codes_.end()) return found->code;

  require(device.parent() != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program of kernel {} has not been built for this device", description().name);
  return codeFor(*device.parent());
}

void Kernel::set(std::size_t index, const void* bytes, const Binding& binding) {
  const protocol::ArgumentT& argument = *description().arguments[index];
  std::copy_n(static_cast<const std::byte*>(bytes), argument.size,
              arguments_.begin() + argument.offset);
  bindings_[index] = binding;
}

void Kernel::setValue(std::size_t index, const void* bytes) {
  set(index, bytes, {.isSet = true});
}

void Kernel::setLocalSize(std::size_t index, std::uint64_t size) {
  if (__builtin_add_overflow(size, description().arguments[index]->slack, &size)) size = SIZE_MAX;
  setValue(index, &size);
}

void Kernel::setObject(std::size_t index, const Object& object) {
  const Object* address = &object;
  set(index, &address, {.isSet = true, .object = WeakRef(object)});
}

void Kernel::setPointer(std::size_t index, const void* pointer) {
  if (pointer == nullptr) return setValue(index, &pointer);

  const auto block = context().sharedMemory().find(pointer);
  set(index, &pointer,
      {.isSet = true,
       .isPointer = true,
       .isConcurrent = !block || block->isConcurrent(),
       .reach = block ? block->size : kUnknownReach});
}

void Kernel::allowIndirectAccess(std::size_t reach) {
  indirectReach_ = std::max({indirectReach_, reach, std::size_t{1}});
}

std::size_t Kernel::indirectReach() const {
  if (!description().follows_pointers) return indirectReach_;
  return allowsSystemPointers_ ? kUnknownReach : std::max<std::size_t>(indirectReach_, 1);
}

std::uint64_t Kernel::localMemorySize(const KernelCode& code) const {
  std::uint64_t total = asReported(code.description()).static_local_size;
  for (const auto& argument : description().arguments) {
    if (argument->kind != protocol::ArgumentKind::Local) continue;

    std::uint64_t size = 0;
    std::memcpy(&size, &arguments_[argument->offset], sizeof size);
    if (__builtin_add_overflow(total, size, &total)) return UINT64_MAX;
  }
  return total;
}

}  // namespace heddle::runtime
