#include "runtime/mappings.h"

#include <algorithm>

namespace heddle::runtime {

// Mappings for writing do not overlap, so only the last that starts before the end matters.
Mappings::Overlap Mappings::overlapOf(ByteRange written) const {
  const std::scoped_lock lock(mutex_);
  for (auto other = writtenSizes_.lower_bound(written.end); other != writtenSizes_.begin();) {
    const auto [offset, size] = *--other;
    if (size == 0) continue;
    if (offset + size <= written.begin) break;
    return offset == written.begin && size == written.size() ? Overlap::Same : Overlap::Partial;
  }
  return Overlap::None;
}

void Mappings::add(std::size_t offset, std::size_t writtenSize) {
  const std::scoped_lock lock(mutex_);
  writtenSizes_.emplace(offset, writtenSize);
}

// The application cannot say which of several mappings at one address it means. So the one that
// writes least goes, and what any may have written counts.
std::optional<ByteRange> Mappings::remove(std::size_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = writtenSizes_.equal_range(offset);
  if (first == end) return std::nullopt;

  const auto [least, most] = std::minmax_element(first, end);
  const ByteRange written{offset, offset + most->second};
  writtenSizes_.erase(least);
  return written;
}

std::size_t Mappings::count() const {
  const std::scoped_lock lock(mutex_);
  return writtenSizes_.size();
}

bool Mappings::haveWriter() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(writtenSizes_, [](const auto& each) { return each.second != 0; });
}

}  // namespace heddle::runtime
