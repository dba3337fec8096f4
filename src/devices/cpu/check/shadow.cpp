#include "devices/cpu/check/shadow.h"

#include <mutex>
#include <utility>

namespace heddle::cpu {
namespace {

// These cells take 128 MiB, and are enough for a group that accesses 16 MiB.
constexpr std::size_t kMaxCells = 4 << 20;

struct ShadowPool {
  std::mutex mutex;
  std::vector<std::unique_ptr<Shadow>> idle;
  std::size_t count = 0;
};

ShadowPool& shadowPool() {
  // Never destroyed, since exit handlers may still call OpenCL.
  static ShadowPool& pool = *new ShadowPool;
  return pool;
}

}  // namespace

Shadow::Loan Shadow::borrow() {
  ShadowPool& pool = shadowPool();
  const std::scoped_lock lock(pool.mutex);
  if (pool.idle.empty()) {
    pool.idle.reserve(++pool.count);
    pool.idle.push_back(std::make_unique<Shadow>());
  }
  Loan loan(pool.idle.back().release());
  pool.idle.pop_back();
  return loan;
}

void Shadow::GiveBack::operator()(Shadow* shadow) const {
  const std::scoped_lock lock(shadowPool().mutex);
  shadowPool().idle.emplace_back(shadow);
}

void Shadow::beginGroup() {
  ++group_;
  usedLines_ = 0;
  usedCells_ = 0;
}

bool Shadow::prepare(std::uint64_t number, bool needsBytes) {
  const std::size_t count = needsBytes ? kLineSize : kLineSize / kWordSize;
  if (usedCells_ + count > kMaxCells) return false;
  if (usedCells_ + count > cells_.size()) cells_.resize(usedCells_ + count);
  if (2 * usedLines_ > mask_) growTable();

  Line& line = find(number);
  if (line.group == group_) {
    for (std::size_t byte = 0; byte < kLineSize; ++byte) {
      cells_[usedCells_ + byte] = cells_[line.firstCell + (byte / kWordSize)];
    }
  } else {
    ++usedLines_;
  }
  line = {number, group_, static_cast<std::uint32_t>(usedCells_), needsBytes};
  usedCells_ += count;
  return true;
}

void Shadow::growTable() {
  const std::vector<Line> old = std::exchange(lines_, std::vector<Line>(2 * lines_.size()));
  mask_ = lines_.size() - 1;
  for (const Line& line : old) {
    if (line.group == group_) find(line.number) = line;
  }
}

}  // namespace heddle::cpu
