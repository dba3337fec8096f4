// Tracks pointer provenance: which argument or variable each pointer of a kernel derives from. An
// index that strays into another buffer is thus still checked against the bounds of its own.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace heddle::compiler {

class Origins {
 public:
  // The origin's number and start address, as 64-bit integers that are available wherever the
  // pointer is.
  struct Origin {
    llvm::Value* number = nullptr;
    llvm::Value* address = nullptr;
  };

  // Lists the origins in `description.checks` as it finds them.
  Origins(llvm::Function& kernel, protocol::KernelT& description);

  Origin of(llvm::Value* pointer);
  void noteWrite(llvm::Value* pointer);

 private:
  Origin ofRoot(llvm::Value* root);
  std::uint16_t numberOf(llvm::Value* root);

  llvm::Function& kernel_;
  const protocol::KernelT& description_;
  std::vector<std::unique_ptr<protocol::OriginT>>& list_;
  llvm::DenseMap<const llvm::Value*, std::uint16_t> numbers_;
  llvm::DenseMap<const llvm::Value*, Origin> known_;
};

}  // namespace heddle::compiler
