// Real calls in vector code. A callee is vectorized for one part, and called once for each part
// that has an active lane. What is the same in all lanes is passed as a scalar and the rest as
// vectors, so a callee has a vector form for each of the few ways in which it is called.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <vector>

#include "compiler/cpu/analysis/shape.h"

namespace llvm {
class CallInst;
class Function;
}  // namespace llvm

namespace heddle::compiler {

class PacketWriter;

struct Signature {
  unsigned lanes = 0;
  // Each is uniform, likely or varying, but for the slot.
  std::vector<Shape> parameters;
  // Then a last parameter has a vector that is negative in the active lanes.
  bool isMasked = false;

  bool operator==(const Signature&) const = default;
};

class VectorForms {
 public:
  using Vectorize = std::function<llvm::Function*(llvm::Function& callee, const Signature&)>;

  explicit VectorForms(Vectorize vectorize) : vectorize_(std::move(vectorize)) {}

  void writeCall(PacketWriter& writer, llvm::CallInst& call);

 private:
  struct Form {
    Signature signature;
    llvm::Function* function = nullptr;
  };

  // For that signature, or for one that assumes less.
  Form formFor(llvm::Function& callee, Signature signature);

  Vectorize vectorize_;
  llvm::DenseMap<const llvm::Function*, std::vector<Form>> forms_;
};

}  // namespace heddle::compiler
