// Where OpenCL C puts each lane of an array.
#pragma once

#include "program.h"

namespace heddle::differential {

using Bytes = std::vector<std::byte>;

std::size_t roundUp(std::size_t value, std::size_t multiple);

class Layout {
 public:
  explicit Layout(const Memory& memory);

  std::size_t size() const { return elementSize_ * count_; }
  Type typeOf(std::size_t lane) const { return slots_[lane % slots_.size()].type; }

  Bytes pack(const std::vector<Lane>& lanes) const;
  Lane unpack(const Bytes& bytes, std::size_t lane) const;

 private:
  struct Slot {
    Type type;
    std::size_t offset;
  };

  std::size_t offsetOf(std::size_t lane) const;
  std::size_t sizeOf(Type type) const { return holdsHalves_ ? 2 : type.size(); }
  Lane encode(Type type, Lane lane) const;
  Lane decode(Type type, Lane bits) const;

  std::size_t count_;
  bool holdsHalves_;
  std::size_t elementSize_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace heddle::differential
