#include "layout.h"

#include <algorithm>
#include <cstring>

namespace heddle::differential {

std::size_t roundUp(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

Layout::Layout(const Memory& memory) : count_(memory.count), holdsHalves_(memory.holdsHalves) {
  std::size_t alignment = 1;
  for (const Type field : memory.fields) {
    elementSize_ = roundUp(elementSize_, sizeOf(field));
    for (int component = 0; component < field.width; ++component) {
      slots_.push_back({field.component(), elementSize_ + component * field.bits() / 8});
    }
    elementSize_ += sizeOf(field);
    alignment = std::max(alignment, sizeOf(field));
  }
  elementSize_ = roundUp(elementSize_, alignment);
}

Bytes Layout::pack(const std::vector<Lane>& lanes) const {
  Bytes bytes(size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const Lane bits = encode(typeOf(lane), lanes[lane]);
    std::memcpy(&bytes[offsetOf(lane)], &bits, sizeOf(typeOf(lane)));
  }
  return bytes;
}

Lane Layout::unpack(const Bytes& bytes, std::size_t lane) const {
  Lane bits = 0;
  std::memcpy(&bits, &bytes[offsetOf(lane)], sizeOf(typeOf(lane)));
  return decode(typeOf(lane), bits);
}

std::size_t Layout::offsetOf(std::size_t lane) const {
  return lane / slots_.size() * elementSize_ + slots_[lane % slots_.size()].offset;
}

Lane Layout::encode(Type type, Lane lane) const {
  if (type != kFloat) return lane;
  const double real = Type::realOf(lane);
  if (holdsHalves_) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(real));
  return std::bit_cast<std::uint32_t>(static_cast<float>(real));
}

Lane Layout::decode(Type type, Lane bits) const {
  if (type != kFloat) return type.wrap(bits);
  if (holdsHalves_) return type.round(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
  return type.round(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

}  // namespace heddle::differential
