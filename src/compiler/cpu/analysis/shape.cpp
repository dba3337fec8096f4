#include "compiler/cpu/analysis/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

namespace heddle::compiler {
namespace {

using Kind = Shape::Kind;

std::uint64_t lowBits(std::uint64_t value, unsigned count) {
  return count >= 64 ? value : value & ((std::uint64_t{1} << count) - 1);
}

std::int64_t wrap(std::uint64_t value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

unsigned trailingZeros(std::uint64_t value) {
  return std::countr_zero(value);
}

}  // namespace

Shape Shape::constant(std::int64_t value) {
  return {.kind = Kind::Shared, .knownBits = 64, .residue = static_cast<std::uint64_t>(value)};
}

Shape Shape::slots(unsigned count) {
  Shape shape = constant(0);
  for (unsigned slot = 0; slot < count; ++slot) {
    shape.offsets.push_back(slot);
  }
  return shape;
}

bool Shape::hasFlatOffsets(SimdLayout layout) const {
  for (unsigned slot = 0; slot < offsets.size(); ++slot) {
    if (offsets[slot] != offsets[slot - (slot % layout.lanes)]) return false;
  }
  return true;
}

std::string Shape::describe() const {
  if (isUniform()) return "uniform";
  constexpr std::array kNames{"unknown", "shared", "per-vector", "likely", "varying"};
  std::string text = kNames.at(static_cast<std::size_t>(kind));
  if (!offsets.empty()) text += fmt::format(" [{}]", fmt::join(offsets, " "));
  if (isAffine() && !isExact()) text += fmt::format(" mod 2^{}", precision);
  return text;
}

Shape ShapeAlgebra::normalize(Shape shape) const {
  if (shape.kind == Kind::Unknown || shape.kind == Kind::Varying) return {shape.kind};

  if (shape.precision >= bits_) shape.precision = Shape::kExact;
  if (shape.kind == Kind::PerVector && layout_.interleaveFactor == 1) shape.kind = Kind::Shared;
  if (shape.isAffine() && shape.precision < Shape::kAddressPrecision) return likely(shape);

  for (std::int64_t& offset : shape.offsets) {
    offset = wrap(offset, std::min(bits_, shape.precision));
  }
  if (std::ranges::all_of(shape.offsets, [](std::int64_t offset) { return offset == 0; })) {
    shape.offsets.clear();
  }

  shape.knownBits = shape.kind == Kind::Likely ? 0 : std::min(shape.knownBits, shape.precision);
  if (shape.knownBits >= bits_) {
    shape.knownBits = 64;
    shape.kind = Kind::Shared;
  }
  shape.residue = lowBits(wrap(shape.residue, bits_), shape.knownBits);
  return shape;
}

Shape ShapeAlgebra::perVector(Shape shape) const {
  if (shape.kind != Kind::Shared) return shape;

  shape.kind = Kind::PerVector;
  for (unsigned first = 0; first < shape.offsets.size(); first += layout_.lanes) {
    const std::uint64_t base = shape.offsets[first];
    shape.knownBits = std::min(shape.knownBits, trailingZeros(base));
    for (unsigned slot = first; slot < first + layout_.lanes; ++slot) {
      shape.offsets[slot] = static_cast<std::int64_t>(shape.offsets[slot] - base);
    }
  }
  shape.residue = lowBits(shape.residue, shape.knownBits);
  if (shape.hasFlatOffsets(layout_)) shape.offsets.clear();
  return shape;
}

Shape ShapeAlgebra::likely(Shape shape) const {
  if (!shape.isAffine()) return shape;
  return normalize({Kind::Likely, perVector(std::move(shape)).offsets});
}

Shape ShapeAlgebra::add(Shape a, Shape b) const {
  const Kind kind = std::max(a.kind, b.kind);
  if (kind == Kind::Varying) return Shape::varying();
  if (kind != Kind::Shared) {
    a = perVector(std::move(a));
    b = perVector(std::move(b));
  }

  Shape sum{.kind = kind,
            .precision = kind == Kind::Likely ? Shape::kExact : std::min(a.precision, b.precision),
            .knownBits = std::min(a.knownBits, b.knownBits),
            .residue = a.residue + b.residue};
  sum.offsets.resize(std::max(a.offsets.size(), b.offsets.size()));
  for (unsigned slot = 0; slot < sum.offsets.size(); ++slot) {
    sum.offsets[slot] = wrap(static_cast<std::uint64_t>(a.offset(slot)) + b.offset(slot), 64);
  }
  return normalize(std::move(sum));
}

Shape ShapeAlgebra::scale(Shape shape, std::int64_t factor) const {
  const auto multiplier = static_cast<std::uint64_t>(factor);
  for (std::int64_t& offset : shape.offsets) {
    offset = wrap(offset * multiplier, 64);
  }
  shape.precision = std::min(shape.precision + trailingZeros(multiplier), Shape::kExact);
  shape.knownBits = std::min(shape.knownBits + trailingZeros(multiplier), 64U);
  shape.residue *= multiplier;
  return normalize(std::move(shape));
}

Shape ShapeAlgebra::join(Shape a, Shape b) const {
  if (a.kind == Kind::Unknown || a == b) return b;
  if (b.kind == Kind::Unknown) return a;
  if (a.kind == Kind::Varying || b.kind == Kind::Varying) return Shape::varying();

  if (a.kind != b.kind || a.offsets != b.offsets) {
    a = perVector(std::move(a));
    b = perVector(std::move(b));
  }
  if (a.offsets != b.offsets) {
    // Assume that the side without offsets is the rare one, as in `x < n ? x : 0`.
    if (a.offsets.empty()) return likely(std::move(b));
    return b.offsets.empty() ? likely(std::move(a)) : Shape::varying();
  }
  if (a.kind == Kind::Likely || b.kind == Kind::Likely) return likely(std::move(a));

  a.precision = std::min(a.precision, b.precision);
  a.knownBits = std::min({a.knownBits, b.knownBits, trailingZeros(a.residue ^ b.residue)});
  return normalize(std::move(a));
}

bool ShapeAlgebra::staysBelow(const Shape& shape, unsigned bit) const {
  if (!shape.isExact() || bit > shape.knownBits) return false;
  if (bit >= bits_) return true;
  return std::ranges::all_of(shape.offsets, [&](std::int64_t offset) {
    return (lowBits(shape.residue, bit) + offset) >> bit == 0;
  });
}

Shape ShapeAlgebra::extend(Shape shape, bool isSigned) const {
  if (!shape.isAffine()) return shape;

  if (!staysBelow(shape, std::min(shape.knownBits, bits_ - 1))) {
    shape.precision = std::min(shape.precision, bits_);
  }
  if (!isSigned) shape.residue = lowBits(shape.residue, bits_);
  return shape;
}

}  // namespace heddle::compiler
