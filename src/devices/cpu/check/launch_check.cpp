#include "devices/cpu/check/launch_check.h"

#include <cstring>
#include <mutex>
#include <set>

#include "protocol/cpu/check_abi.h"
#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/tool_files.h"

namespace heddle::cpu {
namespace {

using protocol::AddressSpace;
using protocol::ArgumentKind;
using runtime::format;

struct Reported {
  std::mutex mutex;
  std::set<std::string> keys;
};

Reported& reported() {
  // Never destroyed, since exit handlers may still call OpenCL.
  static Reported& reported = *new Reported;
  return reported;
}

void publish(const std::string& text) {
  runtime::printLine(text);
  runtime::appendToFile(runtime::settings().checkFile, text + '\n');
}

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
  // Nothing is known about the application's own memory, so any address is within bounds.
  return {.lead = address, .size = UINT64_MAX};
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
  if (size == UINT64_MAX) return what;
  if (lead == 0) return format("{}, which has {} bytes", what, size);
  return format("{}, which points {} bytes into an allocation of {}", what, lead, size);
}

LaunchCheck::LaunchCheck(const runtime::KernelLaunch& launch) : launch_(launch) {
  auto memories = launch.memories();
  for (const auto& declared : launch.code().description().arguments) {
    auto& [start, bounds] = arguments_.emplace_back();
    if (declared->kind == ArgumentKind::Value) continue;
    std::uint64_t value = 0;
    std::memcpy(&value, &launch.arguments()[declared->offset], sizeof value);

    if (!memories.empty() && memories.front()->kernelArgument() == reinterpret_cast<void*>(value)) {
      bounds = {.size = memories.front()->size(),
                .skew = value % protocol::kMemoryAlignment,
                .isReadOnly = (memories.front()->flags() & CL_MEM_READ_ONLY) != 0};
      memories = memories.subspan(1);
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
  const std::scoped_lock lock(reported().mutex);
  if (firstHeading_.empty()) firstHeading_ = fault.heading;
  if (!reported().keys.insert(fault.key).second) return;
  ++printed_;
  publish(fault.heading + fault.details);
}

void LaunchCheck::finish() const {
  if (faults_ == 0) return;

  if (printed_ != 0 && faults_ > printed_) {
    publish(format("kernel {} made {} faults in this launch{}; repeats are not shown",
                   launch_.code().description().name, faults_.load(),
                   isAbandoned_ ? " and was stopped" : ""));
  }
  throw runtime::KernelFault(CL_OUT_OF_RESOURCES, firstHeading_);
}

}  // namespace heddle::cpu
