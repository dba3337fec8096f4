// Lists of names and values that end with a 0.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/error.h"

namespace heddle::api {

template <typename Word>
class PropertyList {
 public:
  // Fails with `invalidCode` on a name that is unknown or repeated. `list` may be null.
  PropertyList(const Word* list, std::initializer_list<Word> known, cl_int invalidCode) {
    for (; list != nullptr && *list != 0; list += 2) {
      runtime::require(std::ranges::count(known, *list) != 0, invalidCode, "unknown property {:#x}",
                       *list);
      runtime::require(!find(*list), invalidCode, "property {:#x} is given twice", *list);
      words_.insert(words_.end(), list, list + 2);
    }
    if (list != nullptr) words_.push_back(0);
  }

  std::optional<Word> find(Word name) const {
    for (std::size_t index = 0; index + 1 < words_.size(); index += 2) {
      if (words_[index] == name) return words_[index + 1];
    }
    return std::nullopt;
  }

  // The list as it was given, with the final 0.
  const std::vector<Word>& words() const { return words_; }

 private:
  std::vector<Word> words_;
};

}  // namespace heddle::api
