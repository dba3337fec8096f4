// How a value differs between the work-items of a pass.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::compiler {

// A pass runs `parts` vectors of `lanes` work-items each. Slot s is lane s % lanes of part s /
// lanes.
struct SimdLayout {
  unsigned lanes = 1;
  unsigned interleaveFactor = 1;

  unsigned slots() const { return lanes * interleaveFactor; }
};

// Each slot's value is a base plus an offset that is known at compile time.
struct Shape {
  enum class Kind : std::uint8_t {
    Unknown,    // Not analysed yet.
    Shared,     // The base is the value of the pass's first slot.
    PerVector,  // Each part has its own base, the value of its first lane.
    Likely,     // Probably as PerVector. Worth a test at run time.
    Varying,
  };

  static constexpr unsigned kExact = 64;
  // Two addresses in one buffer below 2 GiB are told apart by this many bits.
  static constexpr unsigned kAddressPrecision = 32;

  Kind kind = Kind::Unknown;
  // One for each slot, or none if all are zero.
  std::vector<std::int64_t> offsets;
  // The offsets are right in this many low bits. Above them a narrower index may have wrapped.
  unsigned precision = kExact;
  // This many low bits of the base are those of `residue`.
  unsigned knownBits = 0;
  std::uint64_t residue = 0;

  static Shape uniform() { return {Kind::Shared}; }
  static Shape constant(std::int64_t value);
  // 0, 1, 2, ...
  static Shape slots(unsigned count);
  static Shape varying() { return {Kind::Varying}; }

  bool operator==(const Shape&) const = default;

  std::int64_t offset(unsigned slot) const { return offsets.empty() ? 0 : offsets[slot]; }
  bool isAffine() const { return kind == Kind::Shared || kind == Kind::PerVector; }
  bool isExact() const { return isAffine() && precision == kExact; }
  bool isUniform() const { return kind == Kind::Shared && isExact() && offsets.empty(); }
  // The lanes of each part have one offset.
  bool hasFlatOffsets(SimdLayout layout) const;
  // The lanes of each part have one value.
  bool isFlat(SimdLayout layout) const { return isExact() && hasFlatOffsets(layout); }

  std::string describe() const;
};

// Arithmetic on the shapes of integers that are `bits` wide.
class ShapeAlgebra {
 public:
  ShapeAlgebra(SimdLayout layout, unsigned bits) : layout_(layout), bits_(bits) {}

  Shape add(Shape a, Shape b) const;
  Shape scale(Shape shape, std::int64_t factor) const;
  // What holds for either of the two.
  Shape join(Shape a, Shape b) const;

  // Widens a value of `bits` bits.
  Shape extend(Shape shape, bool isSigned) const;

  Shape perVector(Shape shape) const;
  Shape likely(Shape shape) const;
  // Wraps the numbers to the width, and gives equal shapes one spelling.
  Shape normalize(Shape shape) const;

  // Whether all slots surely agree in every bit from `bit` up.
  bool staysBelow(const Shape& shape, unsigned bit) const;

 private:
  SimdLayout layout_;
  unsigned bits_;
};

}  // namespace heddle::compiler
