#include "compiler/support/type_mapper.h"

#include <llvm/IR/DerivedTypes.h>

namespace heddle::compiler {

llvm::Type* TypeMapper::remapType(llvm::Type* type) {
  if (type->isTargetExtTy() || type->getNumContainedTypes() == 0) return replace_(type);
  if (llvm::Type* known = mapped_.lookup(type)) return known;

  llvm::Type* result = rebuild(type);
  mapped_[type] = result;
  return result;
}

llvm::Type* TypeMapper::rebuild(llvm::Type* type) {
  llvm::SmallVector<llvm::Type*> parts;
  for (llvm::Type* part : type->subtypes()) {
    parts.push_back(remapType(part));
  }
  if (llvm::equal(parts, type->subtypes())) return type;

  if (type->isVectorTy()) return type->getWithNewType(parts[0]);
  if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    return llvm::StructType::get(type->getContext(), parts, structure->isPacked());
  }
  return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(),
                                 type->isFunctionVarArg());
}

}  // namespace heddle::compiler
