#include "devices/cpu/check/faults.h"

#include <algorithm>

#include "protocol/cpu/launch_abi.h"
#include "runtime/error.h"
#include "runtime/executable.h"

namespace heddle::cpu {
namespace {

using protocol::Probe;
using protocol::SiteKind;
using runtime::format;
using runtime::Size3;

const char* nameOf(FaultKind kind) {
  switch (kind) {
    case FaultKind::OutOfBounds: return "out of bounds";
    case FaultKind::Misaligned: return "misaligned access";
    case FaultKind::ReadOnly: return "write to read-only memory";
    case FaultKind::Uninitialized: return "uninitialized local memory";
    case FaultKind::Unwritten: return "uninitialized global memory";
    case FaultKind::Race: return "data race";
    case FaultKind::Division: return "division by zero";
    default: return "divergent barrier";
  }
}

const char* nameOf(SiteKind kind) {
  switch (kind) {
    case SiteKind::Read: return "read";
    case SiteKind::Write: return "write";
    case SiteKind::AtomicRead: return "atomic read";
    default: return "atomic update";
  }
}

std::string tuple(const Size3& values, unsigned dimensions) {
  std::string text = format("({}", values[0]);
  for (unsigned dimension = 1; dimension < dimensions; ++dimension) {
    text += format(", {}", values[dimension]);
  }
  return text + ")";
}

}  // namespace

FaultWriter::FaultWriter(const protocol::KernelT& kernel, const protocol::Launch& launch,
                         std::uint64_t group)
    : kernel_(kernel), launch_(launch), id_(groupId(launch, group)) {}

Size3 FaultWriter::groupId(const protocol::Launch& launch, std::uint64_t group) {
  const auto& count = launch.groupCount;
  return {group % count[0], group / count[0] % count[1], group / count[0] / count[1]};
}

Size3 FaultWriter::groupSize(const protocol::Launch& launch, const Size3& id) {
  Size3 size{};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t enqueued = launch.localSize[dimension];
    size[dimension] = std::min(enqueued, launch.globalSize[dimension] - (id[dimension] * enqueued));
  }
  return size;
}

const protocol::SiteT& FaultWriter::siteOf(Probe probe) const {
  return *kernel_.checks->sites[probe.site];
}

std::string FaultWriter::place(Probe probe) const {
  const protocol::PlaceT& place = *kernel_.checks->places[siteOf(probe).place];
  if (place.line == 0) return "no line is known: build the program from source, or with -g";
  return format("{}:{}: {}", place.file, place.line, place.text);
}

std::string FaultWriter::item(unsigned number) const {
  const Size3 size = groupSize(launch_, id_);
  const Size3 local{number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
  Size3 global{};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    global[dimension] = launch_.globalOffset[dimension] +
                        (id_[dimension] * launch_.localSize[dimension]) + local[dimension];
  }
  return format("work-item {}, local id {} in group {}", tuple(global, launch_.dimensions),
                tuple(local, launch_.dimensions), tuple(id_, launch_.dimensions));
}

Fault FaultWriter::begin(FaultKind kind, const std::string& what, Probe probe) const {
  return {.key = format("{}\n{}\n{}", nameOf(kind), kernel_.name, place(probe)),
          .heading =
              format("{}{} in kernel {}", nameOf(kind), what, runtime::readableName(kernel_.name)),
          .details = format("\n  {}\n  {}", place(probe), item(probe.item))};
}

Fault FaultWriter::access(FaultKind kind, const Access& access) const {
  const protocol::SiteT& site = siteOf(access.probe);
  Fault fault = begin(
      kind,
      format(": {} of {} byte{}", nameOf(site.kind), access.size, access.size == 1 ? "" : "s"),
      access.probe);

  if (access.bounds == nullptr) {
    fault.details +=
        format("\n  address {:#x}, which is in no argument or variable", access.address);
    return fault;
  }
  if (access.bounds->name != nullptr) fault.key += *access.bounds->name;
  fault.details += format("\n  offset {} of {}", static_cast<std::int64_t>(access.offset),
                          access.bounds->describe());
  if (kind == FaultKind::Misaligned) {
    fault.details += format("\n  its type needs a multiple of {}", site.alignment);
  }
  return fault;
}

Fault FaultWriter::race(const Access& access, Probe other, bool barrierLackedFence) const {
  Fault fault = this->access(FaultKind::Race, access);
  // Either access may happen first, so the key names them in sorted order.
  const std::pair<std::string, std::string> sides =
      std::minmax({place(access.probe), place(other)});
  fault.key = format("race\n{}\n{}\n{}", kernel_.name, sides.first, sides.second);

  fault.details += format("\n  races with the {} at\n  {}\n  {}", nameOf(siteOf(other).kind),
                          place(other), item(other.item));
  if (barrierLackedFence) {
    const bool isLocal = access.bounds->space == protocol::AddressSpace::Local;
    fault.details +=
        format("\n  the last barrier lacks CLK_{}_MEM_FENCE", isLocal ? "LOCAL" : "GLOBAL");
  }
  return fault;
}

Fault FaultWriter::division(Probe probe) const {
  return begin(FaultKind::Division, "", probe);
}

Fault FaultWriter::image(Probe probe, const std::string& name, const HeddleImage& image,
                         const std::string& position) const {
  Fault fault =
      begin(FaultKind::OutOfBounds, format(": {} of a pixel", nameOf(siteOf(probe).kind)), probe);
  fault.key += name;
  fault.details += format("\n  position {} of image argument {}, which has {}x{}x{} pixels",
                          position, name, image.size[0], image.size[1], image.size[2]);
  return fault;
}

Fault FaultWriter::differentBarriers(Probe waiting, Probe other) const {
  Fault fault = begin(FaultKind::Barrier, "", waiting);
  fault.details +=
      format("\n  waits there while another waits at\n  {}\n  {}", place(other), item(other.item));
  return fault;
}

Fault FaultWriter::missedBarrier(Probe waiting, unsigned absentItem) const {
  Fault fault = begin(FaultKind::Barrier, "", waiting);
  fault.details += format("\n  waits there for one that does not come:\n  {}", item(absentItem));
  return fault;
}

}  // namespace heddle::cpu
