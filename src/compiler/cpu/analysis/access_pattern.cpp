#include "compiler/cpu/analysis/access_pattern.h"

#include <algorithm>
#include <bit>
#include <set>

#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

bool hasStride(const std::vector<std::int64_t>& lanes, std::int64_t stride) {
  return std::ranges::adjacent_find(lanes, [&](auto a, auto b) { return b - a != stride; }) ==
         lanes.end();
}

}  // namespace

AccessPattern findPattern(const Shape& address, SimdLayout layout, unsigned vectorIndex,
                          unsigned elementSize, std::span<const unsigned> fields) {
  using Kind = AccessPattern::Kind;
  constexpr std::int64_t kFarthest = protocol::kMaxLaneDistance;
  if (address.kind == Shape::Kind::Varying || elementSize == 0) return {};

  AccessPattern pattern;
  std::set<std::int64_t> wanted;
  const unsigned first = vectorIndex * layout.lanes;
  for (unsigned lane = 0; lane < layout.lanes; ++lane) {
    const auto bytes = static_cast<std::int64_t>(
        static_cast<std::uint64_t>(address.offset(first + lane)) - address.offset(first));
    if (bytes % elementSize != 0 || bytes > kFarthest || bytes < -kFarthest) return {};
    pattern.lanes.push_back(bytes / elementSize);
    for (const unsigned field : fields) {
      pattern.repeats |= !wanted.insert(pattern.lanes.back() + field).second;
    }
  }

  if (hasStride(pattern.lanes, 0)) return {Kind::Broadcast};
  if (hasStride(pattern.lanes, 1)) return {Kind::Dense};

  for (const std::int64_t element : wanted) {
    if (pattern.chunks.empty() || element >= pattern.chunks.back() + layout.lanes) {
      pattern.chunks.push_back(element);
    }
  }
  const std::size_t count = pattern.chunks.size();
  pattern.isInterleaved = std::has_single_bit(count) && fields.back() < count &&
                          hasStride(pattern.lanes, static_cast<std::int64_t>(count)) &&
                          hasStride(pattern.chunks, layout.lanes);
  // With more chunks than this, the shuffles cost more than a separate access for each lane.
  const bool usesMostFields = pattern.isInterleaved && fields.size() > count / 2;
  if (count > layout.lanes / 2 && !usesMostFields) return {};

  pattern.kind = Kind::Chunks;
  pattern.last = *wanted.rbegin();
  return pattern;
}

}  // namespace heddle::compiler
