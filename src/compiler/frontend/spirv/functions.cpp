#include "compiler/frontend/spirv/functions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "compiler/frontend/spirv/body.h"
#include "compiler/frontend/spirv/constants.h"
#include "compiler/frontend/spirv/families.h"
#include "compiler/frontend/spirv/lines.h"
#include "compiler/frontend/spirv/operation.h"
#include "compiler/frontend/spirv/variables.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::BasicBlock;
using llvm::Twine;
using llvm::Value;

// With cl_intel_devicelib_assert the device's function replaces the fallback in the module.
constexpr const char* kAssertFunction = "__devicelib_assert_fail";
constexpr std::size_t kAssertParameters = 10;

void describeParameter(Translation& translation, const Instruction& declaration,
                       llvm::Argument& parameter) {
  const Index& index = translation.index;
  const auto has = [&](unsigned attribute) {
    return index.decoration(declaration.result, spv::DecorationFuncParamAttr, attribute) != nullptr;
  };
  declaration.require(translation.types.get(declaration.type, declaration) == parameter.getType(),
                      "the function's type gives it another type");
  if (!parameter.getType()->isPointerTy()) return;

  if (parameter.getType()->getPointerAddressSpace() == kLocalSpace) {
    const llvm::Align alignment =
        Operation(translation, declaration).alignmentFor(translation.builder.getInt8Ty());
    parameter.addAttr(llvm::Attribute::getWithAlignment(parameter.getContext(), alignment));
  }
  if (has(spv::FunctionParameterAttributeByVal)) {
    const Instruction& pointer =
        index.definition(declaration.type, declaration, spv::OpTypePointer);
    llvm::Type* type = translation.types.getInMemory(pointer[1], declaration);
    declaration.require(llvm::isUInt<32>(translation.module.getDataLayout().getTypeAllocSize(type)),
                        "it passes 4 GiB or more by value");
    parameter.addAttr(llvm::Attribute::getWithByValType(type->getContext(), type));
    // The caller's pointer has that alignment too, which may be less than the type's.
    const Operation operation(translation, declaration);
    const bool isStated = operation.decoration(spv::DecorationAlignment) != nullptr ||
                          operation.decoration(spv::DecorationAlignmentId) != nullptr;
    parameter.addAttr(llvm::Attribute::getWithAlignment(
        type->getContext(),
        operation.alignmentFor(isStated ? translation.builder.getInt8Ty() : type)));
  } else if (has(spv::FunctionParameterAttributeNoAlias) ||
             index.decoration(declaration.result, spv::DecorationRestrict) != nullptr) {
    parameter.addAttr(llvm::Attribute::NoAlias);
  }
}

// Khronos's translator stands a function of its own in for LLVM's product with overflow. That one
// divides the product by a factor and compares it with the same factor, so nearly all overflow.
bool isOverflowingProduct(const llvm::Function& function, llvm::StringRef name) {
  const auto* pair = llvm::dyn_cast<llvm::StructType>(function.getReturnType());
  if (!name.starts_with("spirv.llvm_umul_with_overflow_") || pair == nullptr ||
      function.arg_size() != 2)
    return false;
  llvm::Type* type = function.getArg(0)->getType();
  return type->isIntOrIntVectorTy() && function.getArg(1)->getType() == type &&
         pair->getNumElements() == 2 && pair->getElementType(0) == type &&
         pair->getElementType(1)->isIntOrIntVectorTy() &&
         componentsOf(pair->getElementType(1)) == componentsOf(type);
}

void defineOverflowingProduct(const Operation& header, llvm::Function& function) {
  llvm::IRBuilder<>& builder = header.builder;
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", &function));
  builder.SetCurrentDebugLocation({});
  Value* pair = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umul_with_overflow,
                                              function.getArg(0), function.getArg(1));
  builder.CreateRet(copyLogically(header, pair, function.getReturnType()));
}

// Translates each block once a branch has reached it. So its dominators come before it in whatever
// order the module lists them, and blocks that nothing reaches are dropped.
class BodyTranslator {
 public:
  BodyTranslator(Translation& translation, const Instruction& header, Lines& lines)
      : translation_(translation),
        builder_(translation.builder),
        header_(header),
        function_(translation.functionOf(header.result, header)),
        contents_(translation.index.contentsOf(header)),
        lines_(lines) {}

  void run(const Instruction& firstLabel) {
    translation_.function = {};
    for (auto [declaration, parameter] :
         llvm::zip_equal(parametersOf(translation_.index, header_), function_.args())) {
      define(*declaration, &parameter);
    }

    lines_.enterFunction(function_, header_);
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", &function_));
    builder_.CreateBr(blockOf(firstLabel.result, header_));
    for (std::size_t next = 0; next < blocks_.size(); ++next) {
      const auto [label, block] = blocks_.begin()[next];
      translateBlock(*label, *block);
    }
    for (const auto& [declaration, phi] : phis_) {
      completePhi(*declaration, *phi);
    }
    requireDominance();
    translation_.function = {};
  }

 private:
  BasicBlock* blockOf(Id id, const Instruction& user) {
    const Instruction& label = translation_.index.definition(id, user, spv::OpLabel);
    user.require(&label >= contents_.begin() && &label < contents_.end(),
                 "%" + Twine(id) + " is in another function");
    BasicBlock*& block = blocks_[&label];
    if (block == nullptr) block = BasicBlock::Create(builder_.getContext(), "", &function_);
    return block;
  }

  void define(const Instruction& instruction, Value* value) {
    instruction.require(value->getType() == translation_.types.get(instruction.type, instruction),
                        "the result type does not fit the operands");
    if (llvm::isa<llvm::Constant>(value) && !value->getType()->isAggregateType())
      value = foldFully(llvm::cast<llvm::Constant>(value), translation_.module.getDataLayout());
    if (!value->getType()->isVoidTy()) translation_.function.values[instruction.result] = value;
    // Checked mode names variables in its reports.
    if (llvm::isa<llvm::AllocaInst, llvm::Argument>(value) && !value->hasName())
      value->setName(translation_.index.name(instruction.result));
  }

  void translateBlock(const Instruction& label, BasicBlock& block) {
    builder_.SetInsertPoint(&block);
    lines_.enterBlock();
    for (const Instruction& instruction : llvm::ArrayRef(&label + 1, contents_.end())) {
      if (instruction.opcode == spv::OpLabel) break;
      if (lines_.note(instruction)) continue;

      const Operation operation(translation_, instruction);
      if (translateTerminator(operation)) {
        labels_[builder_.GetInsertBlock()] = label.result;
        return;
      }
      Value* result =
          instruction.opcode == spv::OpPhi ? beginPhi(operation) : translateInBody(operation);
      if (result != nullptr && instruction.type != 0) define(instruction, result);
    }
    label.fail("the block does not end in a branch or a return");
  }

  bool translateTerminator(const Operation& operation) {
    const auto target = [&](std::size_t index) {
      return blockOf(operation.literal(index), operation.instruction);
    };
    switch (operation.opcode) {
      case spv::OpBranch: builder_.CreateBr(target(0)); return true;
      case spv::OpBranchConditional: {
        Value* condition = operation.value(0, builder_.getInt1Ty());
        BasicBlock* ifTrue = target(1);
        builder_.CreateCondBr(condition, ifTrue, target(2));
        return true;
      }
      case spv::OpSwitch: translateSwitch(operation); return true;
      case spv::OpReturn:
        operation.require(function_.getReturnType()->isVoidTy(), "the function returns a value");
        builder_.CreateRetVoid();
        return true;
      case spv::OpReturnValue:
        builder_.CreateRet(operation.value(0, function_.getReturnType()));
        return true;
      case spv::OpUnreachable:
        // Compilers of other languages put this after reporting an error, and count on the report.
        operation.callSymbol("__heddle_end_item", builder_.getVoidTy(), {});
        builder_.CreateUnreachable();
        return true;
      default: return false;
    }
  }

  void translateSwitch(const Operation& operation) {
    Value* selector = operation.value(0, Kind::Integer);
    const unsigned width = selector->getType()->getIntegerBitWidth();
    const unsigned words = llvm::divideCeil(width, 32);
    llvm::SwitchInst* choice =
        builder_.CreateSwitch(selector, blockOf(operation.literal(1), operation.instruction));

    llvm::SmallPtrSet<llvm::ConstantInt*, 16> seen;
    for (std::size_t index = 2; index < operation.size(); index += words + 1) {
      llvm::ConstantInt* value = builder_.getInt(operation.bits(index, width));
      operation.require(seen.insert(value).second, "it has a case twice");
      choice->addCase(value, blockOf(operation.literal(index + words), operation.instruction));
    }
  }

  Value* beginPhi(const Operation& operation) {
    llvm::Type* type =
        translation_.types.getSized(operation.instruction.type, operation.instruction);
    llvm::PHINode* phi = llvm::PHINode::Create(type, operation.size() / 2);
    phi->insertInto(builder_.GetInsertBlock(), builder_.GetInsertBlock()->getFirstNonPHIIt());
    phis_.emplace_back(&operation.instruction, phi);
    return phi;
  }

  // LLVM wants a value for each edge, and SPIR-V gives one for each block.
  void completePhi(const Instruction& declaration, llvm::PHINode& phi) {
    const Operation operation(translation_, declaration);
    std::unordered_map<Id, std::size_t> valueByLabel;
    for (std::size_t index = 0; index < operation.size(); index += 2) {
      valueByLabel[operation.literal(index + 1)] = index;
    }
    for (BasicBlock* before : llvm::predecessors(phi.getParent())) {
      const auto found = valueByLabel.find(labels_.lookup(before));
      operation.require(found != valueByLabel.end(), "it lacks a value for a block before it");
      builder_.SetInsertPoint(before);
      phi.addIncoming(operation.value(found->second, phi.getType()), before);
    }
  }

  void requireDominance() {
    const llvm::DominatorTree dominators(function_);
    for (const auto& [user, id, definedIn, usedIn] : translation_.function.distantUses) {
      user->require(dominators.dominates(definedIn, usedIn),
                    "%" + Twine(id) + " is not defined on every path to it");
    }
  }

  Translation& translation_;
  llvm::IRBuilder<>& builder_;
  const Instruction& header_;
  llvm::Function& function_;
  llvm::ArrayRef<Instruction> contents_;
  Lines& lines_;
  llvm::MapVector<const Instruction*, BasicBlock*> blocks_;
  // Of the blocks that end those of the module.
  llvm::DenseMap<const BasicBlock*, Id> labels_;
  std::vector<std::pair<const Instruction*, llvm::PHINode*>> phis_;
};

}  // namespace

void setConventions(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function.setConvergent();
  function.setDoesNotThrow();
}

llvm::SmallVector<const Instruction*> parametersOf(const Index& index,
                                                   const Instruction& function) {
  llvm::SmallVector<const Instruction*> parameters;
  for (const Instruction& instruction : index.contentsOf(function)) {
    if (instruction.opcode == spv::OpLabel) break;
    if (instruction.opcode == spv::OpFunctionParameter) parameters.push_back(&instruction);
  }
  return parameters;
}

llvm::Function* declareFunction(Translation& translation, const Instruction& header) {
  auto* type = llvm::dyn_cast<llvm::FunctionType>(translation.types.get(header[1], header));
  header.require(type != nullptr, "its type is no OpTypeFunction");
  const auto parameters = parametersOf(translation.index, header);
  header.require(parameters.size() == type->getNumParams() &&
                     translation.types.get(header.type, header) == type->getReturnType(),
                 "its result or parameters differ from those of its type");

  llvm::Function* function =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "", translation.module);
  setConventions(*function);
  for (auto [declaration, parameter] : llvm::zip_equal(parameters, function->args())) {
    describeParameter(translation, *declaration, parameter);
  }
  applyLinkage(translation.index, header, *function);
  return function;
}

void defineFunction(Translation& translation, const Instruction& header, Lines& lines) {
  llvm::Function& function = translation.functionOf(header.result, header);
  const auto contents = translation.index.contentsOf(header);
  const auto* label = llvm::find_if(
      contents, [](const Instruction& instruction) { return instruction.opcode == spv::OpLabel; });

  if (function.arg_size() == kAssertParameters &&
      translation.index.name(header.result) == kAssertFunction) {
    function.setName(kAssertFunction);
    function.setLinkage(llvm::GlobalValue::ExternalLinkage);
  } else if (isOverflowingProduct(function, translation.index.name(header.result))) {
    defineOverflowingProduct(Operation(translation, header), function);
  } else if (label != contents.end()) {
    BodyTranslator(translation, header, lines).run(*label);
  } else {
    header.require(function.hasExternalLinkage(), "it has no body and is not imported");
  }
}

}  // namespace heddle::compiler::spirv
