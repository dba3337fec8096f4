#include "devices/cpu/tiles.h"

#include <algorithm>

#include "devices/cpu/tuning.h"
#include "protocol/executable_generated.h"
#include "runtime/allocation.h"

namespace heddle::cpu {
namespace {

using runtime::divideRoundingUp;
using runtime::roundUp;

runtime::Size3 packetShape(const protocol::KernelT& kernel) {
  const std::vector<std::uint32_t>& shape = kernel.packet_shape;
  if (shape.size() != 3 || std::ranges::count(shape, 0) != 0) return {kernel.lanes, 1, 1};
  return {shape[0], shape[1], shape[2]};
}

}  // namespace

bool holdsWholePackets(const protocol::KernelT& kernel, std::size_t rows) {
  const runtime::Size3 packet = packetShape(kernel);
  return rows % packet[1] == 0 && packet[2] == 1;
}

runtime::Size3 chooseTile(const protocol::KernelT& kernel, const runtime::Size3& global,
                          unsigned threads, bool mayChange) {
  const runtime::Size3 packet = packetShape(kernel);
  // The divisions below would take longer than such a launch.
  if (global[0] <= (threads == 1 ? tuning::kTinyLaunchItems : packet[0]) && global[1] == 1 &&
      global[2] == 1)
    return global;

  const std::size_t widthMultiple = roundUp(tuning::kTileWidthMultiple, packet[0]);
  const std::size_t largest = kernel.private_size_per_packet == 0
                                  ? tuning::kLargestTile
                                  : tuning::kTileRows * widthMultiple;
  const std::size_t share =
      global[0] * global[1] * global[2] / (threads * tuning::kWantedTilesPerThread);
  const std::size_t budget = std::min(share, largest);

  std::size_t rows = std::min(
      roundUp(mayChange ? tuning::kTallTileRows : tuning::kTileRows, packet[1]), global[1]);
  std::size_t width = global[0];
  if (width * rows > budget) {
    // The row is cut evenly, so that no thin tile is left at its end.
    const std::size_t parts = divideRoundingUp(width, std::max(budget / rows, widthMultiple));
    width = std::min(width, roundUp(divideRoundingUp(width, parts), widthMultiple));
  }
  while (width * rows * 2 <= std::min(budget, tuning::kSmallestUsefulTile) &&
         rows * 2 <= global[1]) {
    rows *= 2;
  }

  const auto isTooCoarse = [&] {
    const std::size_t tiles =
        divideRoundingUp(global[0], width) * divideRoundingUp(global[1], rows) * global[2];
    return threads > 1 && tiles < threads * tuning::kNeededTilesPerThread;
  };
  while (rows > packet[1] && isTooCoarse()) {
    rows = roundUp(rows / 2, packet[1]);
  }
  while (width > packet[0] && isTooCoarse()) {
    width = roundUp(width / 2, packet[0]);
  }
  return {width, rows, std::min(packet[2], global[2])};
}

}  // namespace heddle::cpu
