// A shape describes how a value differs between the work-items of a packet: it is uniform, affine
// (a scalar base plus constant offsets), probably affine, or varying.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::compiler {

// A packet has `interleaveFactor` vectors of `lanes` work-items each. A slot is a work-item's index
// in its packet: slot s is lane `s % lanes` of vector `s / lanes`.
struct SimdLayout {
  unsigned lanes = 1;
  unsigned interleaveFactor = 1;

  unsigned slots() const { return lanes * interleaveFactor; }
};

// In an affine shape, each slot's value is a base plus an offset that is known at compile time.
struct Shape {
  enum class Kind : std::uint8_t {
    Unknown,    // Not analysed yet.
    Shared,     // All vectors share one base, the value of the packet's first slot.
    PerVector,  // Each vector has its own base, the value of its first lane.
    Likely,     // PerVector is a good guess, which is worth a test at run time.
    Varying,
  };

  static constexpr unsigned kExact = 64;
  // This many low bits suffice to tell apart any two addresses in a buffer of less than 2 GiB.
  static constexpr unsigned kAddressPrecision = 32;

  Kind kind = Kind::Unknown;
  // Holds an offset for each slot, or is empty if all are zero.
  std::vector<std::int64_t> offsets;
  // The offsets are right in this many low bits. Above them a narrower index may have wrapped.
  unsigned precision = kExact;
  // This many low bits of the base are known, and equal those of `residue`.
  unsigned knownBits = 0;
  std::uint64_t residue = 0;

  static Shape uniform() { return {Kind::Shared}; }
  static Shape constant(std::int64_t value);
  // Returns the shape of the slot index itself: 0, 1, 2, ...
  static Shape slots(unsigned count);
  static Shape varying() { return {Kind::Varying}; }

  bool operator==(const Shape&) const = default;

  std::int64_t offset(unsigned slot) const { return offsets.empty() ? 0 : offsets[slot]; }
  bool isAffine() const { return kind == Kind::Shared || kind == Kind::PerVector; }
  bool isExact() const { return isAffine() && precision == kExact; }
  bool isUniform() const { return kind == Kind::Shared && isExact() && offsets.empty(); }
  // Whether all lanes within each vector have the same offset.
  bool hasFlatOffsets(SimdLayout layout) const;
  // Whether the value is flat: uniform within each vector, though the vectors may differ.
  bool isFlat(SimdLayout layout) const { return isExact() && hasFlatOffsets(layout); }

  std::string describe() const;
};

// Arithmetic on the shapes of integers that are `bits` wide.
class ShapeAlgebra {
 public:
  ShapeAlgebra(SimdLayout layout, unsigned bits) : layout_(layout), bits_(bits) {}

  Shape add(Shape a, Shape b) const;
  Shape scale(Shape shape, std::int64_t factor) const;
  // Returns the lattice join, a shape that holds for a value that may be either `a` or `b`.
  Shape join(Shape a, Shape b) const;

  // Returns the shape after sign or zero extension. It loses precision if the narrow value may wrap
  // between slots.
  Shape extend(Shape shape, bool isSigned) const;

  // These two weaken a shape to the kind that they name.
  Shape perVector(Shape shape) const;
  Shape likely(Shape shape) const;
  // Wraps the offsets and the residue to the bit width, and makes equivalent shapes compare equal.
  Shape normalize(Shape shape) const;

  // Whether all slots provably agree in every bit from `bit` up.
  bool staysBelow(const Shape& shape, unsigned bit) const;

 private:
  SimdLayout layout_;
  unsigned bits_;
};

}  // namespace heddle::compiler
