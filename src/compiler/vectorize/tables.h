// Lookups in a small array of known size. The array is loaded whole and permuted, which is several
// times as fast as a gather.
#pragma once

#include <optional>

#include "compiler/vectorize/addresses.h"

namespace heddle::compiler {

struct Table {
  llvm::Value* start;
  unsigned bytes;
  unsigned registers;
};

// The array that `pointer` lies in, if that is worth permuting. A hot kernel's may be larger.
std::optional<Table> findTable(llvm::Value* pointer, unsigned elementBytes, unsigned lanes,
                               bool isHot, const Target& target);

// What each lane finds `offset` bytes past its address. Null if that cannot be looked up.
llvm::Value* lookUp(PassWriter& writer, Addresses& addresses, std::int64_t offset,
                    llvm::Type* element);

}  // namespace heddle::compiler
