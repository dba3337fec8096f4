#include "compiler/support/type_names.h"

#include <llvm/IR/DerivedTypes.h>

namespace heddle::compiler {

std::string typeName(const llvm::Type& type, bool isSigned) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return typeName(*vector->getElementType(), isSigned) + std::to_string(vector->getNumElements());
  }
  if (type.isHalfTy()) return "half";
  if (type.isFloatTy()) return "float";
  if (type.isDoubleTy()) return "double";

  const std::string sign = isSigned ? "" : "u";
  switch (type.getScalarSizeInBits()) {
    case 8: return sign + "char";
    case 16: return sign + "short";
    case 32: return sign + "int";
    default: return sign + "long";
  }
}

std::string mangledType(const llvm::Type& type, bool isSigned) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    const std::string element = mangledType(*vector->getElementType(), isSigned);
    return element.empty() ? "" : "Dv" + std::to_string(vector->getNumElements()) + "_" + element;
  }
  if (type.isVoidTy()) return "v";
  if (type.isHalfTy()) return "Dh";
  if (type.isFloatTy()) return "f";
  if (type.isDoubleTy()) return "d";
  if (type.isIntegerTy(8)) return isSigned ? "c" : "h";
  if (type.isIntegerTy(16)) return isSigned ? "s" : "t";
  if (type.isIntegerTy(32)) return isSigned ? "i" : "j";
  if (type.isIntegerTy(64)) return isSigned ? "l" : "m";
  return "";
}

}  // namespace heddle::compiler
