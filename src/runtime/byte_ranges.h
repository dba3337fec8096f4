#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace heddle::runtime {

struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

// A set of bytes, as ranges that neither overlap nor touch.
class ByteRanges {
 public:
  void add(ByteRange range);
  void remove(ByteRange range);
  bool contains(ByteRange range) const;

  // The parts of `range` that are in the set, and those that are not.
  std::vector<ByteRange> within(ByteRange range) const;
  std::vector<ByteRange> gapsIn(ByteRange range) const;

 private:
  // The first range that ends after an offset is `upper_bound(offset)`.
  std::map<std::size_t, std::size_t> beginByEnd_;
};

}  // namespace heddle::runtime
