#include "devices/cpu/check/launch_check.h"

#include <cstring>

#include "protocol/cpu/check_abi.h"
#include "protocol/kernel_abi.h"
#include "runtime/check_reports.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

using protocol::AddressSpace;
using protocol::ArgumentKind;
using runtime::format;

std::optional<Bounds> sharedBlockAt(const runtime::KernelLaunch& launch, std::uint64_t address) {
  const auto* pointer = reinterpret_cast<const std::byte*>(address);
  const auto block = launch.context().sharedMemory().find(pointer);
  if (!block) return std::nullopt;
  return Bounds{.space = AddressSpace::Global,
                .lead = static_cast<std::uint64_t>(pointer - block->start),
                .size = block->size,
                .isReadOnly = block->isSvm() && (block->flags & CL_MEM_READ_ONLY) != 0,
                .isWatched = true};
}

Bounds boundsOfPointer(const runtime::KernelLaunch& launch, std::uint64_t address) {
  if (address == 0) return {};
  if (const auto block = sharedBlockAt(launch, address)) return *block;
  // The pointer may also be that of a program-scope variable.
  if (!launch.device().description().reachesAllHostMemory() &&
      !launch.code().description().checks->may_keep_pointers)
    return {.isOutOfReach = true};
  // Nothing is known about the application's own memory, so any address is within bounds.
  return {.lead = address, .size = UINT64_MAX};
}

Bounds boundsOfMemory(runtime::Memory& memory, std::uint64_t address) {
  std::atomic<bool>* written = memory.storage().writtenFlags();
  return {.size = memory.size(),
          .skew = address % protocol::kMemoryAlignment,
          .isReadOnly = (memory.flags() & CL_MEM_READ_ONLY) != 0,
          .written = written != nullptr ? written + memory.inStorage({}).begin : nullptr};
}

// While the host may write an object no kernel may use it, and while it may read none may write.
void checkIsNotMapped(runtime::Memory& memory, const protocol::ArgumentT& argument,
                      const std::string& kernel) {
  for (runtime::Memory* view = &memory; view != nullptr; view = view->parent()) {
    const runtime::Mappings& mappings = view->mappings();
    if (mappings.haveWriter() || (mappings.count() != 0 && !argument.is_only_read))
      runtime::reportMistake(format("argument {} is mapped during the launch", argument.name),
                             kernel);
  }
}

}  // namespace

std::string Bounds::describe() const {
  if (name == nullptr) {
    const bool isLocal = space == AddressSpace::Local;
    return format("{}, which has {} bytes", isLocal ? "local memory" : "a shared allocation", size);
  }

  std::string space = protocol::EnumNameAddressSpace(this->space);
  space.front() = static_cast<char>(space.front() - 'A' + 'a');
  std::string what =
      format("{} {} {}", space, isArgument ? "argument" : "variable", name->empty() ? "?" : *name);
  if (isOutOfReach) return what + ", which points into host memory that the device cannot reach";
  if (size == UINT64_MAX) return what;
  if (lead == 0) return format("{}, which has {} bytes", what, size);
  return format("{}, which points {} bytes into an allocation of {}", what, lead, size);
}

LaunchCheck::LaunchCheck(const runtime::KernelLaunch& launch) : launch_(launch) {
  for (const auto& declared : launch.code().description().arguments) {
    auto& [start, bounds] = arguments_.emplace_back();
    if (declared->kind == ArgumentKind::Value) continue;
    std::uint64_t value = 0;
    std::memcpy(&value, &launch.arguments()[declared->offset], sizeof value);

    if (runtime::Memory* memory = launch.memoryOf(arguments_.size() - 1)) {
      bounds = boundsOfMemory(*memory, value);
      checkIsNotMapped(*memory, *declared, launch.code().description().name);
      // Only the accesses to buffers are followed byte by byte.
      if (declared->kind != ArgumentKind::Buffer && !declared->is_only_read)
        memory->storage().markWritten(memory->inStorage({0, memory->size()}));
    } else if (declared->kind == ArgumentKind::Buffer) {
      bounds = boundsOfPointer(launch, value);
    } else if (declared->kind == ArgumentKind::Local) {
      bounds = {.size = value, .isWatched = true};
    }

    if (declared->kind == ArgumentKind::Buffer) start = value - bounds.lead;
    bounds.name = &declared->name;
    bounds.isArgument = true;
    bounds.space = declared->address_space;
    bounds.isReadOnly |= bounds.space == AddressSpace::Constant;
  }
  watchWrittenBuffers();
}

// Memory that nobody writes has no races, and most reads are of such memory.
void LaunchCheck::watchWrittenBuffers() {
  const auto& origins = launch_.code().description().checks->origins;
  const bool writesAnywhere = origins[protocol::kUnknownOrigin]->may_be_written;
  for (auto& [start, bounds] : arguments_) {
    if (bounds.space != AddressSpace::Global || bounds.isReadOnly) continue;
    bounds.isWatched = writesAnywhere;
    for (const auto& origin : origins) {
      if (origin->argument < 0 || !origin->may_be_written) continue;
      const Argument& written = arguments_[origin->argument];
      bounds.isWatched |=
          written.bounds.space == AddressSpace::Global &&
          (start - written.start < written.bounds.size || written.start - start < bounds.size);
    }
  }
}

std::optional<Bounds> LaunchCheck::find(std::uint64_t address) const {
  // If buffers overlap, this takes the one that allows most.
  std::optional<Bounds> found;
  for (const auto& [start, bounds] : arguments_) {
    if (start == 0 || address - start >= bounds.size) continue;
    Bounds candidate = bounds;
    candidate.lead = address - start;
    const auto rank = [](const Bounds& it) { return std::pair(!it.isReadOnly, it.size - it.lead); };
    if (!found || rank(candidate) > rank(*found)) found = candidate;
  }
  return found ? found : sharedBlockAt(launch_, address);
}

void LaunchCheck::report(const Fault& fault) {
  const std::scoped_lock lock(mutex_);
  if (firstHeading_.empty()) firstHeading_ = fault.heading;
  if (runtime::reportOnce(fault.key, fault.heading + fault.details)) ++printed_;
}

void LaunchCheck::finish() const {
  if (faults_ == 0) return;

  if (printed_ != 0 && faults_ > printed_) {
    runtime::report(format("kernel {} made {} faults in this launch{}; repeats are not shown",
                           launch_.code().description().name, faults_.load(),
                           isAbandoned_ ? " and was stopped" : ""));
  }
  throw runtime::KernelFault(CL_OUT_OF_RESOURCES, firstHeading_);
}

}  // namespace heddle::cpu
