#include "devices/cpu/check/group_check.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <map>
#include <set>

#include "devices/cpu/check/races.h"
#include "os/mapping.h"
#include "protocol/cpu/launch_abi.h"
#include "runtime/check_reports.h"
#include "runtime/error.h"

namespace heddle::cpu {
namespace {

using protocol::AddressSpace;
using protocol::Probe;
using protocol::SiteKind;
using protocol::SiteT;

// A group is stopped after this many faults, since a loop that waits for a value which a bad read
// never gives would not end.
constexpr std::uint64_t kMaxFaultsOfGroup = 1'000'000;

struct Span {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  Span() = default;
  Span(const void* first, const void* end)
      : start(reinterpret_cast<std::uint64_t>(first)),
        size(reinterpret_cast<std::uint64_t>(end) - start) {}

  bool holds(std::uint64_t address) const { return address - start < size; }
};

bool writes(const SiteT& site) {
  return site.kind != SiteKind::Read && site.kind != SiteKind::AtomicRead;
}

class GroupCheck : public protocol::Launch {
 public:
  GroupCheck(LaunchCheck& check, const CheckedCode& code, const protocol::Launch& launch,
             const std::byte* arguments, std::byte* localMemory, std::byte* privateMemory)
      : Launch(launch),
        original_(launch),
        code_(code),
        kernel_(code.description),
        checks_(*kernel_.checks),
        check_(check),
        arguments_(arguments),
        localMemory_(localMemory),
        privateMemory_(privateMemory),
        races_(kernel_) {
    hostCall = serve;
    for (const auto& origin : checks_.origins) {
      origins_.push_back(boundsOf(*origin));
    }
  }

  void run(std::uint64_t group) {
    begin(group);
    // A longjmp skips only the frames of the kernel and of its call, and none of those owns
    // anything.
    if (setjmp(escape_) == 0) {
      code_.entry(this, arguments_, localMemory_, privateMemory_, group, group + 1);
      if (waiting_ != 0 && !hasDiverged_) reportMissedBarrier();
    } else {
      check_.abandon();
    }
    if (faults_ != 0) check_.countFaults(faults_);
    if (lackedMemory_) throw std::bad_alloc();
  }

 private:
  struct Item {
    // The value of `round_` when it last reached a barrier.
    std::uint64_t round = 0;
    std::uint64_t copied = 0;  // A digest of the block that it is copying.
  };

  // Most arrivals at a barrier are neither the first nor the last, and need only be counted.
  static std::uint64_t serve(const protocol::Launch* launch, std::uint32_t service, std::uint64_t a,
                             std::uint64_t b, std::uint64_t c, std::uint64_t d) noexcept {
    auto& self = *const_cast<GroupCheck*>(static_cast<const GroupCheck*>(launch));
    if (service < protocol::kCheckAccess) {
      return self.original_.hostCall(&self.original_, service, a, b, c, d);
    }
    if (service == protocol::kCheckBarrier && self.joinsOthers(std::bit_cast<Probe>(a))) return 0;
    return serveFully(self, service, a, b, c, d);
  }

  [[gnu::noinline]] static std::uint64_t serveFully(GroupCheck& self, std::uint32_t service,
                                                    std::uint64_t a, std::uint64_t b,
                                                    std::uint64_t c, std::uint64_t d) noexcept {
    if (self.faults_ >= kMaxFaultsOfGroup) std::longjmp(self.escape_, 1);
    const auto probe = std::bit_cast<Probe>(a);
    try {
      if (service == protocol::kCheckAccess) return self.checkAccess(probe, b, c, d);
      if (service == protocol::kCheckBarrier) self.arrive(probe);
      if (service == protocol::kCheckImage) self.checkImage(probe, b, c, d);
      if (service == protocol::kCheckDivision && self.isNew(FaultKind::Division, probe)) {
        self.check_.report(self.writer().division(probe));
      }
      return 0;
    } catch (const std::bad_alloc&) {
      self.lackedMemory_ = true;
    }
    std::longjmp(self.escape_, 1);
  }

  Bounds boundsOf(const protocol::OriginT& origin) const {
    const AddressSpace space = origin.address_space;
    if (origin.argument < 0) {
      return {.name = &origin.name,
              .space = space,
              .size = origin.size,
              .isReadOnly = space == AddressSpace::Constant,
              .isWatched = space == AddressSpace::Local || space == AddressSpace::Global};
    }
    if (!kernel_.hidden) return check_.argument(origin.argument);

    // An enqueued block takes its literal, which starts with its size, and then local memory.
    const auto word = [&](std::size_t index) {
      return reinterpret_cast<const std::uint64_t*>(arguments_)[index];
    };
    Bounds bounds{.name = &origin.name, .isArgument = true, .space = space};
    const std::size_t next = origin.argument + 1;
    if (origin.argument == 0) {
      bounds.size = *reinterpret_cast<const std::uint32_t*>(word(0));
    } else {
      bounds.size =
          (next < kernel_.arguments.size() ? word(next) : localMemorySize) - word(next - 1);
      bounds.isWatched = true;
    }
    return bounds;
  }

  void begin(std::uint64_t group) {
    const runtime::Size3 size = FaultWriter::groupSize(*this, FaultWriter::groupId(*this, group));
    items_.resize(size[0] * size[1] * size[2]);
    races_.beginGroup(items_.size());
    group_ = group;
    faults_ = 0;
    waiting_ = 0;
    hasDiverged_ = false;
    ++round_;
  }

  FaultWriter writer() const { return {kernel_, *this, group_}; }

  bool isSuppressed(Probe probe) {
    const unsigned place = checks_.sites[probe.site]->place;
    const auto [known, isNew] = suppressedPlaces_.try_emplace(place);
    if (isNew) {
      known->second = runtime::isKernelSuppressed(kernel_.name) ||
                      runtime::isFileSuppressed(checks_.places[place]->file);
    }
    return known->second;
  }

  // Counts a fault, and tells whether it is worth putting into words.
  bool isNew(FaultKind kind, Probe probe, Accessor conflict = {}) {
    if (isSuppressed(probe)) return false;
    ++faults_;
    return seen_.emplace(kind, probe.site, probe.origin, unsigned{conflict.sitePlusOne}).second;
  }

  std::uint64_t checkAccess(Probe probe, std::uint64_t address, std::uint64_t originAddress,
                            std::uint64_t detail) {
    const SiteT& site = *checks_.sites[probe.site];
    Access access{probe, &origins_[probe.origin], address, address - originAddress,
                  site.size != 0 ? site.size : detail};
    if (probe.origin == protocol::kTrustedOrigin || access.size == 0) return address;
    if (probe.origin == protocol::kUnknownOrigin && !identify(access)) {
      return mayBeValid(address) ? address : refuse(FaultKind::OutOfBounds, access);
    }

    const Bounds& bounds = *access.bounds;
    if (access.size > bounds.size || access.offset + bounds.lead > bounds.size - access.size) {
      return refuse(FaultKind::OutOfBounds, access);
    }
    if (((address - bounds.skew) & (site.alignment - 1)) != 0 && !isSuppressed(probe)) {
      return refuse(FaultKind::Misaligned, access);
    }
    if (bounds.isReadOnly && writes(site) &&
        (bounds.space == AddressSpace::Constant || !isSuppressed(probe))) {
      return refuse(FaultKind::ReadOnly, access);
    }
    if (bounds.written != nullptr) checkIsWritten(access, site);

    if (site.size == 0) detail = digestOfBlock(access, site);
    return bounds.isWatched ? watch(access, site, detail) : address;
  }

  // The kernel gets the bytes as they are, as it would on a GPU.
  void checkIsWritten(const Access& access, const SiteT& site) {
    const std::span flags(access.bounds->written + access.offset + access.bounds->lead,
                          access.size);
    const auto written = static_cast<std::size_t>(std::count(flags.begin(), flags.end(), true));
    const bool isLacking = site.needs == protocol::Needs::All
                               ? written < flags.size()
                               : site.needs == protocol::Needs::Some && written == 0;
    if (isLacking && !runtime::settings().tolerance.uninitialized &&
        isNew(FaultKind::Unwritten, access.probe))
      check_.report(writer().access(FaultKind::Unwritten, access));
    if (writes(site) && written < flags.size()) std::ranges::fill(flags, true);
  }

  // A block copy is reported as a read and then a write. The read leaves a digest, which stands for
  // the value that the write stores.
  std::uint64_t digestOfBlock(const Access& access, const SiteT& site) {
    const void* bytes = reinterpret_cast<const void*>(access.address);
    return std::exchange(items_[access.probe.item].copied,
                         writes(site) ? 0 : XXH3_64bits(bytes, access.size));
  }

  std::uint64_t watch(const Access& access, const SiteT& site, std::uint64_t value) {
    const auto [conflict, isUninitialized] =
        races_.record(access, site, value + ((value >> 32) * 0x9E3779B1));
    // Once work-items have diverged at a barrier, nothing is known about the order of their
    // accesses.
    if (hasDiverged_) return access.address;

    if (conflict && isNew(FaultKind::Race, access.probe, conflict)) reportRace(access, conflict);
    return isUninitialized && !isSuppressed(access.probe) ? refuse(FaultKind::Uninitialized, access)
                                                          : access.address;
  }

  [[gnu::cold]] void reportRace(const Access& access, Accessor conflict) {
    const Probe other{conflict.sitePlusOne - 1U, static_cast<std::uint16_t>(conflict.item), 0};
    const bool isLocal = access.bounds->space == AddressSpace::Local;
    check_.report(writer().race(access, other, races_.lastBarrierLackedFence(isLocal)));
  }

  // Reports the access, and returns zeroed memory for the kernel to access instead.
  [[gnu::cold]] std::uint64_t refuse(FaultKind kind, const Access& access) {
    if (isNew(kind, access.probe)) check_.report(writer().access(kind, access));

    if (sink_.data() == nullptr) {
      const auto& largest =
          *std::ranges::max_element(checks_.sites, {}, [](auto& site) { return site->size; });
      sink_ = runtime::Allocation(std::max(largest->size, 1U));
    }
    std::memset(sink_.data(), 0, checks_.sites[access.probe.site]->size);
    return reinterpret_cast<std::uint64_t>(sink_.data());
  }

  // A pointer of unknown origin is checked against whatever memory it points into.
  [[gnu::noinline]] bool identify(Access& access) {
    std::optional<Bounds> found;
    if (const Span local(localMemory_, privateMemory_); local.holds(access.address)) {
      found = {.space = AddressSpace::Local,
               .lead = access.address - local.start,
               .size = local.size,
               .isWatched = true};
    } else if (!ownMemory().holds(access.address)) {
      found = check_.find(access.address);
    }

    access.bounds = nullptr;
    if (!found) return false;
    access.offset = std::exchange(found->lead, 0);
    access.bounds = &(identified_ = *found);
    return true;
  }

  Span ownMemory() const { return {arguments_, privateMemory_ + privateMemorySize}; }

  bool mayBeValid(std::uint64_t address) const {
    if (ownMemory().holds(address)) return true;
    const bool mayKnowMore = check_.followsPointers() || checks_.may_keep_pointers;
    if (mayKnowMore && check_.reachesAllHostMemory()) return os::isMapped(address);

    // The program's constants lie beside its code.
    return Span(code_.memory.data(), std::to_address(code_.memory.end())).holds(address);
  }

  bool joinsOthers(Probe probe) {
    std::uint64_t& round = items_[probe.item].round;
    const bool isOrdinary = waiting_ != 0 && waiting_ + 1 < items_.size() &&
                            probe.site == firstWaiting_.site && round != round_;
    if (!isOrdinary) return false;
    round = round_;
    ++waiting_;
    return true;
  }

  void arrive(Probe probe) {
    if (hasDiverged_) return;
    if (std::exchange(items_[probe.item].round, round_) == round_) return reportMissedBarrier();

    if (waiting_ == 0) firstWaiting_ = probe;
    if (probe.site != firstWaiting_.site) {
      hasDiverged_ = true;
      if (!isNew(FaultKind::Barrier, firstWaiting_)) return;
      return check_.report(writer().differentBarriers(firstWaiting_, probe));
    }
    if (++waiting_ < items_.size()) return;

    races_.passBarrier(*checks_.sites[probe.site]);
    waiting_ = 0;
    ++round_;
  }

  [[gnu::cold]] void reportMissedBarrier() {
    hasDiverged_ = true;
    if (!isNew(FaultKind::Barrier, firstWaiting_)) return;
    const auto absent =
        std::ranges::find_if(items_, [&](Item item) { return item.round != round_; });
    check_.report(writer().missedBarrier(firstWaiting_, absent - items_.begin()));
  }

  // The image functions drop a bad write, and clamp a bad read, by themselves.
  [[gnu::noinline]] void checkImage(Probe probe, std::uint64_t address, std::uint64_t first,
                                    std::uint64_t second) {
    const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(std::array{first, second});
    const std::uint32_t sampler = words[3];
    if ((sampler & kHeddleAddressBits) != kHeddleAddressNone) return;

    const auto& image = *reinterpret_cast<const HeddleImage*>(address);
    std::array<double, 3> at{};
    bool isInside = true;
    for (unsigned axis = 0; axis < 3; ++axis) {
      at[axis] = std::bit_cast<std::int32_t>(words[axis]);
      if ((sampler & protocol::kRealCoordinates) != 0) at[axis] = std::bit_cast<float>(words[axis]);
      const double end = (sampler & kHeddleNormalizedCoordinates) != 0 ? 1 : image.size[axis];
      isInside = isInside && at[axis] >= 0 && at[axis] < end;
    }
    if (isInside || !isNew(FaultKind::OutOfBounds, probe)) return;

    std::string name;
    for (const auto& argument : kernel_.arguments) {
      const bool isIt = argument->kind == protocol::ArgumentKind::Image &&
                        std::memcmp(&arguments_[argument->offset], &address, sizeof address) == 0;
      if (isIt) name = argument->name;
    }
    check_.report(
        writer().image(probe, name, image, runtime::format("({}, {}, {})", at[0], at[1], at[2])));
  }

  const protocol::Launch& original_;
  const CheckedCode& code_;
  const protocol::KernelT& kernel_;
  const protocol::ChecksT& checks_;
  LaunchCheck& check_;
  const std::byte* arguments_;
  std::byte* localMemory_;
  std::byte* privateMemory_;

  std::vector<Bounds> origins_;
  Bounds identified_;
  RaceFinder races_;
  runtime::Allocation sink_;
  std::set<std::tuple<FaultKind, unsigned, unsigned, unsigned>> seen_;
  std::map<unsigned, bool> suppressedPlaces_;
  std::jmp_buf escape_{};
  bool lackedMemory_ = false;

  std::uint64_t group_ = 0;
  std::uint64_t faults_ = 0;
  std::vector<Item> items_;

  // These describe the barrier at which the group is gathering. `round_` counts the barriers.
  std::uint64_t round_ = 0;
  std::size_t waiting_ = 0;
  Probe firstWaiting_{};
  bool hasDiverged_ = false;
};

}  // namespace

void runChecked(LaunchCheck& check, const CheckedCode& code, const protocol::Launch& launch,
                const std::byte* arguments, std::byte* localMemory, std::byte* privateMemory,
                std::uint64_t firstGroup, std::uint64_t endGroup) {
  GroupCheck groups(check, code, launch, arguments, localMemory, privateMemory);
  for (std::uint64_t group = firstGroup; group < endGroup; ++group) {
    if (!check.isAbandoned()) groups.run(group);
  }
}

}  // namespace heddle::cpu
