#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace heddle::compiler {

// Replaces some types, also within arrays, vectors, structs and function types.
class TypeMapper final : public llvm::ValueMapTypeRemapper {
 public:
  // `replace` is asked about each type that is none of those, and may return it as it is.
  explicit TypeMapper(llvm::Type* (*replace)(llvm::Type*)) : replace_(replace) {}

  llvm::Type* remapType(llvm::Type* type) override;
  bool changes(llvm::Type* type) { return remapType(type) != type; }

 private:
  llvm::Type* rebuild(llvm::Type* type);

  llvm::Type* (*replace_)(llvm::Type*);
  llvm::DenseMap<llvm::Type*, llvm::Type*> mapped_;
};

}  // namespace heddle::compiler
