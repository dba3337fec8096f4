#include "devices/cpu/check/races.h"

#include <algorithm>
#include <bit>

namespace heddle::cpu {

using protocol::Needs;
using protocol::SiteKind;

static_assert(protocol::kMaxGroupSize <= 1U << (32 - protocol::kSiteBits));

RaceFinder::RaceFinder(const protocol::KernelT& kernel)
    : checks_(*kernel.checks),
      unitBits_(checks_.has_sub_group_barriers ? std::countr_zero(kernel.sub_group_size) : 0) {}

void RaceFinder::beginGroup(unsigned items) {
  if (synchronization_.size() < items) synchronization_.resize(items);
  shadow_->beginGroup();
  firstEpoch_ = latestEpoch_ = shadow_->newEpoch();
  epochs_ = {firstEpoch_, firstEpoch_};
  lackedFence_ = {};
}

void RaceFinder::passBarrier(const protocol::SiteT& barrier) {
  latestEpoch_ = shadow_->newEpoch();
  if (!tolerance_.missingFences) lackedFence_ = {!barrier.orders_global, !barrier.orders_local};
  for (const std::size_t memory : {0, 1}) {
    if (!lackedFence_[memory]) epochs_[memory] = latestEpoch_;
  }
}

bool RaceFinder::mayRace(Accessor earlier, Accessor now, std::uint64_t epoch) const {
  if (!earlier || earlier.item >> unitBits_ == now.item >> unitBits_) return false;
  return synchronization_[earlier.item].released < epoch ||
         synchronization_[now.item].acquired < epoch;
}

// A compare-and-exchange loop starts from a plain read, whose result it does not trust.
Accessor RaceFinder::read(Cell& cell, Accessor now, bool isAtomic) const {
  if (!cell.reader) {
    cell.reader = now;
  } else if (cell.reader.item != now.item) {
    cell.otherReader = now;
  }

  // In lockstep all lanes write before one reads, so the reader may be one of many writers.
  const bool mayBeWriter = cell.hasManyWriters && checks_.runs_in_lockstep;
  if (mayRace(cell.writer, now, cell.epoch) && !mayBeWriter) return cell.writer;
  const bool racesWithUpdate = !isAtomic && mayRace(cell.updater, now, cell.epoch) &&
                               siteOf(cell.updater).kind != SiteKind::Exchange;
  return racesWithUpdate ? cell.updater : Accessor();
}

Accessor RaceFinder::write(Cell& cell, Accessor now, std::uint32_t value) const {
  Accessor conflict;
  const bool changesNothing = cell.writer && !cell.updater && cell.value == value;
  cell.hasManyWriters = changesNothing;
  for (const Accessor earlier : {cell.otherReader, cell.reader, cell.updater, cell.writer}) {
    if (!changesNothing && mayRace(earlier, now, cell.epoch)) conflict = earlier;
  }
  cell.writer = now;
  cell.value = value;
  cell.isWritten = true;
  return conflict;
}

Accessor RaceFinder::update(Cell& cell, Accessor now, bool isExchange) const {
  cell.updater = now;
  cell.isWritten = true;
  if (mayRace(cell.writer, now, cell.epoch)) return cell.writer;

  for (const Accessor reader : {cell.reader, cell.otherReader}) {
    if (!isExchange && mayRace(reader, now, cell.epoch) && siteOf(reader).kind == SiteKind::Read) {
      return reader;
    }
  }
  return {};
}

RaceFinder::Verdict RaceFinder::record(const Access& access, const protocol::SiteT& site,
                                       std::uint32_t value) {
  const bool isLocal = access.bounds->space == protocol::AddressSpace::Local;
  const std::uint64_t epoch = epochs_[isLocal ? 1 : 0];
  const Accessor now{access.probe.site + 1, access.probe.item};

  Verdict verdict;
  bool hasWritten = false;
  bool hasUnwritten = false;
  const std::uint64_t end = access.address + access.size;
  for (std::uint64_t at = access.address, next = 0; at < end; at = next) {
    next = std::min(end, (at | (Shadow::kLineSize - 1)) + 1);
    for (Cell& cell : shadow_->cells(at, next - at)) {
      if (cell.epoch != epoch) {
        cell = {.epoch = epoch, .isWritten = cell.isWritten && cell.epoch >= firstEpoch_};
      }
      (cell.isWritten ? hasWritten : hasUnwritten) = true;

      Accessor conflict;
      switch (site.kind) {
        case SiteKind::Read: conflict = read(cell, now, false); break;
        case SiteKind::AtomicRead: conflict = read(cell, now, true); break;
        case SiteKind::Write: conflict = write(cell, now, value); break;
        default: conflict = update(cell, now, site.kind == SiteKind::Exchange);
      }
      if (conflict && !tolerance_.races) verdict.conflict = conflict;
    }
  }

  if (site.kind >= SiteKind::Update) synchronization_[now.item].released = latestEpoch_;
  if (site.acquires) synchronization_[now.item].acquired = latestEpoch_;
  verdict.isUninitialized =
      isLocal && hasUnwritten && !tolerance_.uninitialized &&
      (site.needs == Needs::All || (site.needs == Needs::Some && !hasWritten));
  return verdict;
}

}  // namespace heddle::cpu
