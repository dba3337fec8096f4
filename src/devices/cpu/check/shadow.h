// Shadow memory: remembers which work-items of the running group have accessed which bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "protocol/cpu/check_abi.h"

namespace heddle::cpu {

struct Accessor {
  std::uint32_t sitePlusOne : protocol::kSiteBits = 0;
  std::uint32_t item : 32 - protocol::kSiteBits = 0;

  explicit operator bool() const { return sitePlusOne != 0; }
};

// What has happened to a word, or to a byte, in one epoch: the time between two barriers.
struct Cell {
  std::uint64_t epoch = 0;
  Accessor writer;
  // The last to change it with an atomic function.
  Accessor updater;
  // Two readers are enough, since any writer differs from at least one of them.
  Accessor reader;
  Accessor otherReader;
  std::uint32_t value = 0;  // A digest of what `writer` stored.
  bool hasManyWriters = false;
  // Whether the group has written it in any epoch.
  bool isWritten = false;
};

class Shadow {
 public:
  static constexpr std::uint64_t kLineSize = 64;

  // Shadows are large, so each goes back to a pool.
  struct GiveBack {
    void operator()(Shadow* shadow) const;
  };
  using Loan = std::unique_ptr<Shadow, GiveBack>;
  static Loan borrow();

  // Cells are never cleared. One that is handed out for a new group has an older epoch.
  std::uint64_t newEpoch() { return ++epoch_; }
  void beginGroup();

  // The cells for bytes that lie in one line. There are none once the group has accessed too much
  // memory to remember.
  std::span<Cell> cells(std::uint64_t address, std::uint64_t size) {
    const Line* line = &find(address / kLineSize);
    const bool isOfWords = (address | size) % kWordSize == 0;
    if (line->group != group_ || (!isOfWords && !line->hasBytes)) [[unlikely]] {
      if (!prepare(address / kLineSize, !isOfWords)) return {};
      line = &find(address / kLineSize);
    }
    const unsigned shift = line->hasBytes ? 0 : 2;
    return {&cells_[line->firstCell + (address % kLineSize >> shift)], size >> shift};
  }

 private:
  static constexpr std::uint64_t kWordSize = 4;

  // A line has a cell for each word until something smaller is accessed, and then one for each
  // byte.
  struct Line {
    std::uint64_t number = 0;
    std::uint64_t group = 0;
    std::uint32_t firstCell = 0;
    bool hasBytes = false;
  };

  // The line's entry in the hash table, or else the free one where it belongs.
  Line& find(std::uint64_t number) {
    for (std::uint64_t slot = number * 0x9E3779B97F4A7C15 >> 32;; ++slot) {
      Line& line = lines_[slot & mask_];
      if (line.group != group_ || line.number == number) return line;
    }
  }

  bool prepare(std::uint64_t number, bool needsBytes);
  void growTable();

  std::uint64_t mask_ = 255;
  std::vector<Line> lines_ = std::vector<Line>(mask_ + 1);
  std::vector<Cell> cells_;
  std::size_t usedLines_ = 0;
  std::size_t usedCells_ = 0;
  std::uint64_t group_ = 0;
  std::uint64_t epoch_ = 0;
};

}  // namespace heddle::cpu
