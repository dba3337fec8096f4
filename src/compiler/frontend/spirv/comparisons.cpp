// Comparisons, the classification of floating-point numbers, and OpSelect.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::CmpInst;
using llvm::Value;

std::optional<CmpInst::Predicate> predicateOf(unsigned opcode) {
  switch (opcode) {
    case spv::OpIEqual:
    case spv::OpLogicalEqual:
    case spv::OpPtrEqual: return CmpInst::ICMP_EQ;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual:
    case spv::OpPtrNotEqual: return CmpInst::ICMP_NE;
    case spv::OpUGreaterThan: return CmpInst::ICMP_UGT;
    case spv::OpSGreaterThan: return CmpInst::ICMP_SGT;
    case spv::OpUGreaterThanEqual: return CmpInst::ICMP_UGE;
    case spv::OpSGreaterThanEqual: return CmpInst::ICMP_SGE;
    case spv::OpULessThan: return CmpInst::ICMP_ULT;
    case spv::OpSLessThan: return CmpInst::ICMP_SLT;
    case spv::OpULessThanEqual: return CmpInst::ICMP_ULE;
    case spv::OpSLessThanEqual: return CmpInst::ICMP_SLE;

    case spv::OpFOrdEqual: return CmpInst::FCMP_OEQ;
    case spv::OpFUnordEqual: return CmpInst::FCMP_UEQ;
    case spv::OpFOrdNotEqual:
    case spv::OpLessOrGreater: return CmpInst::FCMP_ONE;
    case spv::OpFUnordNotEqual: return CmpInst::FCMP_UNE;
    case spv::OpFOrdLessThan: return CmpInst::FCMP_OLT;
    case spv::OpFUnordLessThan: return CmpInst::FCMP_ULT;
    case spv::OpFOrdGreaterThan: return CmpInst::FCMP_OGT;
    case spv::OpFUnordGreaterThan: return CmpInst::FCMP_UGT;
    case spv::OpFOrdLessThanEqual: return CmpInst::FCMP_OLE;
    case spv::OpFUnordLessThanEqual: return CmpInst::FCMP_ULE;
    case spv::OpFOrdGreaterThanEqual: return CmpInst::FCMP_OGE;
    case spv::OpFUnordGreaterThanEqual: return CmpInst::FCMP_UGE;
    case spv::OpOrdered: return CmpInst::FCMP_ORD;
    case spv::OpUnordered: return CmpInst::FCMP_UNO;
    default: return std::nullopt;
  }
}

Value* compare(const Operation& operation, CmpInst::Predicate predicate) {
  // LLVM's back end tests an atomic exchange of floats in this way.
  if (llvm::Type* type = operation.value(0)->getType();
      type->isFloatingPointTy() && predicate == CmpInst::ICMP_EQ) {
    llvm::IRBuilder<>& builder = operation.builder;
    llvm::Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    return builder.CreateICmpEQ(builder.CreateBitCast(operation.value(0), bits),
                                builder.CreateBitCast(operation.value(1, type), bits));
  }

  const bool isOfPointers = operation.value(0)->getType()->isPointerTy();
  const Kind kind = CmpInst::isFPPredicate(predicate) ? Kind::Floats
                    : isOfPointers                    ? Kind::Pointer
                                                      : Kind::Integers;
  Value* a = operation.value(0, kind);
  return operation.builder.CreateCmp(predicate, a, operation.value(1, a->getType()));
}

Value* classify(const Operation& operation, const char* function) {
  Value* number = operation.value(0, Kind::Floats);
  llvm::Type* answer = number->getType()->getWithNewType(operation.builder.getInt32Ty());
  return operation.builder.CreateIsNotNull(operation.call(function, answer, {number}));
}

Value* select(const Operation& operation) {
  Value* condition = operation.value(0, Kind::Booleans);
  llvm::Type* type = condition->getType()->isVectorTy()
                         ? operation.resultType(Kind::Vector, condition)
                         : operation.resultType();
  Value* ifTrue = operation.value(1, type);
  return operation.builder.CreateSelect(condition, ifTrue, operation.value(2, type));
}

}  // namespace

Value* translateComparison(const Operation& operation) {
  if (const auto predicate = predicateOf(operation.opcode)) return compare(operation, *predicate);
  switch (operation.opcode) {
    case spv::OpIsNan: return classify(operation, "isnan");
    case spv::OpIsInf: return classify(operation, "isinf");
    case spv::OpIsFinite: return classify(operation, "isfinite");
    case spv::OpIsNormal: return classify(operation, "isnormal");
    case spv::OpSignBitSet: return classify(operation, "signbit");
    case spv::OpSelect: return select(operation);
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
