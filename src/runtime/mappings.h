// The regions of a memory object that the application has mapped.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/byte_ranges.h"

namespace heddle::runtime {

class Mappings {
 public:
  // How a new mapping for writing lies to those that are there.
  enum class Overlap : std::uint8_t { None, Same, Partial };

  Overlap overlapOf(ByteRange written) const;

  // `writtenSize` is 0 for a mapping that only reads.
  void add(std::size_t offset, std::size_t writtenSize);

  // Returns what the host may have written there, or nothing if no mapping starts there.
  std::optional<ByteRange> remove(std::size_t offset);

  std::size_t count() const;
  bool haveWriter() const;

 private:
  mutable std::mutex mutex_;
  std::multimap<std::size_t, std::size_t> writtenSizes_;
};

}  // namespace heddle::runtime
