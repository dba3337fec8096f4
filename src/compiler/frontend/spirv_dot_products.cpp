#include "compiler/frontend/spirv_dot_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

struct Form {
  bool firstIsSigned;
  bool secondIsSigned;
  bool accumulates;
};

std::optional<Form> formOf(const llvm::Function& function) {
  llvm::StringRef name = sourceName(function.getName());
  if (!function.isDeclaration() || !name.consume_front("__spirv_")) return std::nullopt;

  const auto [signs, rest] = name.split("Dot");
  const Form form{signs.starts_with("S"), signs == "S", rest.starts_with("AccSat")};
  const bool isDotProduct = (signs == "S" || signs == "U" || signs == "SU") &&
                            function.arg_size() >= (form.accumulates ? 3 : 2);
  return isDotProduct ? std::optional(form) : std::nullopt;
}

// A scalar holds four packed bytes.
llvm::Value* component(llvm::IRBuilder<>& builder, llvm::Value* operand, unsigned index) {
  if (operand->getType()->isVectorTy()) return builder.CreateExtractElement(operand, index);
  return builder.CreateTrunc(builder.CreateLShr(operand, 8 * index), builder.getInt8Ty());
}

void define(llvm::Function& function, const Form& form) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  llvm::Type* type = function.getReturnType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(function.getArg(0)->getType());

  llvm::Value* sum = llvm::Constant::getNullValue(type);
  for (unsigned index = 0; index < (vector != nullptr ? vector->getNumElements() : 4); ++index) {
    llvm::Value* first = builder.CreateIntCast(component(builder, function.getArg(0), index), type,
                                               form.firstIsSigned);
    llvm::Value* second = builder.CreateIntCast(component(builder, function.getArg(1), index), type,
                                                form.secondIsSigned);
    sum = builder.CreateAdd(sum, builder.CreateMul(first, second));
  }
  if (form.accumulates) {
    sum = builder.CreateBinaryIntrinsic(
        form.firstIsSigned ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat, sum,
        function.getArg(2));
  }
  builder.CreateRet(sum);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
}

}  // namespace

void defineDotProducts(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (const std::optional<Form> form = formOf(function)) define(function, *form);
  }
}

}  // namespace heddle::compiler
