// Vectorizes calls that were not inlined. A callee is vectorized for a single vector, and is called
// once for each vector that has an active lane. Arguments that are the same in all lanes are passed
// as scalars and the rest as vectors, so a callee gets a vector form for each of the few signatures
// that it is called with.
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
  // Each shape is uniform, likely or varying, except that the slot's is affine.
  std::vector<Shape> parameters;
  // A masked form has an extra last parameter, a vector that is negative in the active lanes.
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

  // Returns the form for `signature`, or a more general one if the callee has too many forms.
  Form formFor(llvm::Function& callee, Signature signature);

  Vectorize vectorize_;
  llvm::DenseMap<const llvm::Function*, std::vector<Form>> forms_;
};

}  // namespace heddle::compiler
