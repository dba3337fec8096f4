#include "runtime/image.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "protocol/kernel_abi.h"
#include "runtime/floating_point.h"

namespace heddle::runtime {
namespace {

constexpr int kAlpha = 3;
constexpr std::uintptr_t kSmallestPage = 4096;

using SrgbTable = std::array<float, 256>;

const SrgbTable& srgbTable() {
  static const SrgbTable table = [] {
    const DefaultFloatingPoint mode;
    SrgbTable linear{};
    for (std::size_t code = 0; code < linear.size(); ++code) {
      const double value = static_cast<double>(code) / 255;
      linear[code] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
    return linear;
  }();
  return table;
}

float toSrgb(float linear) {
  return linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

std::uint32_t saturate(const HeddleFormat& format, double number) {
  const double highest = format.highest;
  return static_cast<std::int64_t>(std::clamp(number, format.isSigned ? -highest - 1 : 0, highest));
}

std::uint32_t encodeChannel(const HeddleFormat& format, int component, std::uint32_t bits) {
  auto real = std::bit_cast<float>(bits);
  switch (format.encoding) {
    case kHeddleFloat: return bits;
    case kHeddleHalf: return cl_half_from_float(real, CL_HALF_RTE);
    case kHeddleInteger:
      return format.isSigned ? saturate(format, static_cast<std::int32_t>(bits))
                             : saturate(format, bits);
    default: break;
  }

  if (std::isnan(real)) return 0;
  if (format.encoding == kHeddleSrgb && component != kAlpha) real = toSrgb(real);
  const float scaled = std::clamp(real, -2.0F, 2.0F) * static_cast<float>(format.highest);
  return saturate(format, std::rint(scaled));
}

}  // namespace

Image::Image(Context& context, cl_mem_flags flags, const ImageLayout& layout, void* hostPointer,
             Properties properties)
    : Memory(context, flags, layout.byteCount(), hostPointer, std::move(properties)),
      layout_(layout) {}

Image::Image(Memory& parent, cl_mem_flags flags, const ImageLayout& layout, Properties properties)
    : Memory(parent, flags, 0, layout.byteCount(), std::move(properties)), layout_(layout) {}

const void* Image::kernelArgument(MemoryDomain* domain) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(descriptions_, domain, &Description::domain);
  if (found != descriptions_.end()) return found->block.get();
  return descriptions_.emplace_back(domain, describeIn(domain)).block.get();
}

std::shared_ptr<const void> Image::describeIn(MemoryDomain* domain) const {
  const std::byte* pixels = addressIn(domain);
  if (domain == nullptr) return std::make_shared<HeddleImage>(describe(pixels, &srgbTable()));

  struct WithTable {
    HeddleImage image;
    SrgbTable table;
  };
  const std::shared_ptr<std::byte> block = domain->allocate(sizeof(WithTable));
  const WithTable content{describe(pixels, block.get() + offsetof(WithTable, table)), srgbTable()};
  domain->transfer(block.get(), reinterpret_cast<const std::byte*>(&content), sizeof content);
  return block;
}

HeddleImage Image::describe(const std::byte* pixels, const void* table) const {
  const auto [width, height, depth] = layout_.size;
  const auto start = reinterpret_cast<std::uintptr_t>(pixels);

  // Kernels read whole words. For an image of less than a word that takes in neighbouring bytes, on
  // whichever side is in the same page.
  long lastWord = static_cast<long>(layout_.offsetOf({width, height - 1, depth - 1})) - 4;
  if (lastWord < 0 && start % kSmallestPage < 4) lastWord = 0;

  return {.format = layout_.format,
          .isWide = size() >= protocol::kNarrowLimit,
          .size = {static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth)},
          .rowPitch = static_cast<long>(layout_.rowPitch),
          .slicePitch = static_cast<long>(layout_.slicePitch),
          .pixels = start,
          .lastWord = lastWord,
          .srgbTable = reinterpret_cast<std::uintptr_t>(table)};
}

std::vector<std::byte> encodePixel(const HeddleFormat& format, const void* color) {
  const DefaultFloatingPoint mode;
  const int channelSize = format.channelBits / 8;
  std::vector<std::byte> pixel(format.pixelSize);

  for (int channel = 0; channel * channelSize < format.pixelSize; ++channel) {
    const int component = format.sources[channel];
    std::uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(color) + component * sizeof bits, sizeof bits);
    bits = encodeChannel(format, component, bits);
    std::memcpy(&pixel[channel * channelSize], &bits, channelSize);
  }
  return pixel;
}

}  // namespace heddle::runtime
