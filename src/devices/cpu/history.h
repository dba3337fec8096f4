// Keeps a kernel's variants and their autotuning in the build cache, so that the next run starts
// where this one ends. It is written as things are learned, since a run may end at any moment.
#pragma once

#include <optional>
#include <string>

#include "protocol/history_generated.h"
#include "runtime/cache.h"

namespace heddle::cpu {

class History {
 public:
  // Reads the newest variants. A history that was never loaded is not saved either.
  void load(const runtime::Cache& cache, std::string key);

  const auto& variants() const { return content_.variants; }

  // Returns the variant at that index, which it adds if that is the end. Changes need `save`.
  protocol::RememberedVariantT& at(std::size_t index);

  // Of several processes, the last to save wins.
  void save() const;

 private:
  std::optional<std::string> key_;
  protocol::HistoryT content_;
};

}  // namespace heddle::cpu
