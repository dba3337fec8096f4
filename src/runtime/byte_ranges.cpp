#include "runtime/byte_ranges.h"

#include <algorithm>

namespace heddle::runtime {

void ByteRanges::add(ByteRange range) {
  if (contains(range)) return;

  auto next = beginByEnd_.lower_bound(range.begin);
  while (next != beginByEnd_.end() && next->second <= range.end) {
    range = {std::min(range.begin, next->second), std::max(range.end, next->first)};
    next = beginByEnd_.erase(next);
  }
  beginByEnd_.emplace(range.end, range.begin);
}

void ByteRanges::remove(ByteRange range) {
  if (range.size() == 0) return;

  auto next = beginByEnd_.upper_bound(range.begin);
  while (next != beginByEnd_.end() && next->second < range.end) {
    auto& [end, begin] = *next;
    if (begin < range.begin) beginByEnd_.emplace(range.begin, begin);
    if (end > range.end) {
      begin = range.end;
      return;
    }
    next = beginByEnd_.erase(next);
  }
}

bool ByteRanges::contains(ByteRange range) const {
  const auto found = beginByEnd_.lower_bound(range.end);
  return range.size() == 0 || (found != beginByEnd_.end() && found->second <= range.begin);
}

std::vector<ByteRange> ByteRanges::within(ByteRange range) const {
  std::vector<ByteRange> parts;
  for (auto next = beginByEnd_.upper_bound(range.begin);
       next != beginByEnd_.end() && next->second < range.end; ++next) {
    parts.push_back({std::max(range.begin, next->second), std::min(range.end, next->first)});
  }
  return parts;
}

std::vector<ByteRange> ByteRanges::gapsIn(ByteRange range) const {
  std::vector<ByteRange> gaps;
  for (const ByteRange part : within(range)) {
    if (part.begin > range.begin) gaps.push_back({range.begin, part.begin});
    range.begin = part.end;
  }
  if (range.size() != 0) gaps.push_back(range);
  return gaps;
}

}  // namespace heddle::runtime
