#include "compiler/nvptx/entry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lowering/fixed_arguments.h"
#include "compiler/lowering/images.h"
#include "compiler/lowering/survey.h"
#include "compiler/lowering/variables.h"
#include "compiler/nvptx/queries.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"
#include "protocol/kernel_abi.h"
#include "protocol/nvptx_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::ArgumentKind;

constexpr std::uint64_t kGroupScratchSize = kHeddleWarpSize * sizeof(std::uint64_t);
constexpr Align kParameterAlignment = Align::Constant<16>();

GlobalVariable& sharedMemoryOf(Module& program) {
  constexpr StringLiteral kName = "heddle$shared";
  if (GlobalVariable* known = program.getNamedGlobal(kName)) return *known;
  auto* memory =
      new GlobalVariable(program, ArrayType::get(Type::getInt8Ty(program.getContext()), 0), false,
                         GlobalValue::ExternalLinkage, nullptr, kName, nullptr,
                         GlobalValue::NotThreadLocal, kLocalSpace);
  memory->setAlignment(Align(protocol::kMemoryAlignment));
  return *memory;
}

class EntryBuilder {
 public:
  EntryBuilder(Function& kernel, const protocol::VariantT* variant, protocol::KernelT& description,
               Optimizations& optimizations)
      : kernel_(kernel),
        variant_(variant),
        description_(description),
        optimizations_(optimizations),
        traits_(survey(kernel)),
        shared_(sharedMemoryOf(*kernel.getParent())),
        builder_(kernel.getContext()) {}

  Function& build() {
    describe();
    optimizations_.run("image-constants",
                       [&] { return foldImageDescriptions(kernel_, variant_, description_); });
    claimBuffers();
    placeLocalVariables();

    declare();
    const GridFacts facts = gridFacts();
    limitBlockSize(facts);
    builder_.SetInsertPoint(ReturnInst::Create(
        builder_.getContext(), BasicBlock::Create(builder_.getContext(), "", entry_)));
    const auto arguments =
        map_to_vector(kernel_.args(), [&](Argument& argument) { return unpack(argument); });
    if (description_.ignores_groups) {
      Instruction& end = *builder_.GetInsertPoint();
      builder_.SetInsertPoint(SplitBlockAndInsertIfThen(isWithinRange(end, facts), &end, false));
    }

    InlineFunctionInfo info;
    InlineFunction(*builder_.CreateCall(&kernel_, arguments), info);
    answerQueries(*entry_, facts);
    return *entry_;
  }

 private:
  void describe() {
    if (variant_ != nullptr) optimizations_.fires("variants");
    description_.lanes = description_.sub_group_size = kHeddleWarpSize;
    description_.calls_host = traits_.callsHost;
    description_.follows_pointers = followsPointers(kernel_, description_);
    description_.ignores_groups = !traits_.usesGroups && optimizations_.fires("regrouping");
    description_.code_size = kernel_.getInstructionCount();
    findFixableArguments(kernel_, description_);

    // A child launch cannot wait for other code.
    const bool isWide = variant_ != nullptr ? variant_->wide_addressing : description_.hidden;
    description_.wide_addressing = isWide || !optimizations_.fires("narrow-addressing");
    description_.needs_disjoint_buffers =
        variant_ != nullptr
            ? variant_->disjoint_buffers
            : optimizations_.allows("no-alias") && !description_.follows_pointers &&
                  !description_.hidden && accumulatesInBuffer(kernel_, description_);
  }

  void claimBuffers() {
    SmallPtrSet<const Value*, 8> unchanging;
    for (auto [parameter, argument] : zip_equal(kernel_.args(), description_.arguments)) {
      if (argument->kind == ArgumentKind::Image && argument->is_only_read)
        unchanging.insert(&parameter);
      const bool isAlone = argument->kind == ArgumentKind::Buffer &&
                           (argument->is_restrict || description_.needs_disjoint_buffers);
      if (!isAlone || traits_.ordersMemory || traits_.exchangesPointers ||
          !optimizations_.fires("no-alias"))
        continue;
      if (argument->is_only_read) unchanging.insert(&parameter);
      if (!traits_.hasBarrier && !traits_.usesSubGroups) parameter.addAttr(Attribute::NoAlias);
    }

    for (Instruction& instruction : instructions(kernel_)) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load != nullptr && load->isSimple() &&
          (load->getPointerAddressSpace() == kConstantSpace ||
           unchanging.contains(objectOf(*load))))
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
    }
  }

  // For a pixel, this is the image whose description holds its address.
  const Value* objectOf(const LoadInst& load) const {
    const Value* object = getUnderlyingObject(load.getPointerOperand(), /*MaxLookup=*/0);
    const auto* field =
        isa<IntToPtrInst>(object) ? dyn_cast<LoadInst>(cast<User>(object)->getOperand(0)) : nullptr;
    const auto* holder =
        field ? dyn_cast<Argument>(getUnderlyingObject(field->getPointerOperand())) : nullptr;
    const bool isPixel =
        holder && description_.arguments[holder->getArgNo()]->kind == ArgumentKind::Image;
    return isPixel ? holder : object;
  }

  Constant* localMemoryAt(std::uint64_t offset) const {
    Type* word = Type::getInt64Ty(kernel_.getContext());
    return ConstantExpr::getGetElementPtr(Type::getInt8Ty(kernel_.getContext()), &shared_,
                                          ConstantInt::get(word, kHeddleLocalMemoryStart + offset));
  }

  // The driver does not align shared memory beyond 1 KiB, whatever the code asks for.
  Value* alignUp(Value* address, Align known, Align wanted) {
    if (known == wanted) return address;
    builder_.SetInsertPointPastAllocas(&kernel_);
    Value* number = builder_.CreatePtrToInt(address, builder_.getInt64Ty());
    return builder_.CreatePtrAdd(
        address,
        builder_.CreateAnd(builder_.Insert(BinaryOperator::CreateNeg(number)), wanted.value() - 1));
  }

  void placeLocalVariables() {
    const DataLayout& layout = kernel_.getDataLayout();
    std::uint64_t size = callsTo(Primitive::GroupScratch, kernel_).empty() ? 0 : kGroupScratchSize;
    for (GlobalVariable* variable : localVariablesOf(kernel_)) {
      // An array is aligned for the widest access, so that LLVM can join neighbouring ones.
      const std::uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
      const Align alignment =
          std::max(layout.getPreferredAlign(variable), Align(bytes < 16 ? 1 : 16));
      const Align granted = std::min(alignment, Align(protocol::kMemoryAlignment));
      size = alignTo(size, granted);
      variable->replaceUsesWithIf(alignUp(localMemoryAt(size), granted, alignment),
                                  [&](const Use& use) {
                                    const auto* user = dyn_cast<Instruction>(use.getUser());
                                    return user != nullptr && user->getFunction() == &kernel_;
                                  });
      size += bytes + alignment.value() - granted.value();
    }
    description_.static_local_size = size;
  }

  void declare() {
    Type* pointer = builder_.getPtrTy();
    entry_ =
        Function::Create(FunctionType::get(builder_.getVoidTy(), {pointer, pointer}, false),
                         GlobalValue::ExternalLinkage, description_.symbol, kernel_.getParent());
    entry_->setCallingConv(CallingConv::PTX_Kernel);
    entry_->setConvergent();
    entry_->setDoesNotThrow();
    if (description_.flushes_denormals)
      entry_->addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");

    const std::array<std::uint64_t, 2> sizes{sizeof(HeddleGrid),
                                             std::max(description_.arguments_size, 1U)};
    for (auto [parameter, size] : zip_equal(entry_->args(), sizes)) {
      parameter.addAttrs(AttrBuilder(builder_.getContext())
                             .addByValAttr(ArrayType::get(builder_.getInt8Ty(), size))
                             .addAlignmentAttr(kParameterAlignment)
                             .addAttribute(Attribute::ReadOnly)
                             .addAttribute("nvvm.grid_constant"));
    }
  }

  GridFacts gridFacts() const {
    const auto sizesOf = [](const auto& list) -> std::optional<GridFacts::Sizes> {
      if (list.empty()) return std::nullopt;
      return GridFacts::Sizes{list.at(0), list.at(1), list.at(2)};
    };
    GridFacts facts{entry_->getArg(0), localMemoryAt(0), !description_.wide_addressing};
    if (variant_ != nullptr) facts.globalSize = sizesOf(variant_->global_size);
    if (description_.ignores_groups) return facts;

    if (variant_ != nullptr) facts.groupSize = sizesOf(variant_->local_size);
    if (description_.needs_uniform_groups && !facts.groupSize)
      facts.groupSize = sizesOf(description_.required_group_size);
    return facts;
  }

  // The driver gives a thread no more registers than such a block leaves it. Without a limit, the
  // general code may be unable to run the largest groups, and then the library asks for a variant.
  void limitBlockSize(const GridFacts& facts) {
    const auto& size = facts.groupSize;
    if (size && (*size)[0] * (*size)[1] * (*size)[2] <= kHeddleMaxBlockSize) {
      entry_->addFnAttr("nvvm.maxntid", fmt::to_string(fmt::join(*size, ",")));
    } else if (description_.ignores_groups) {
      entry_->addFnAttr("nvvm.maxntid", std::to_string(kHeddleMaxRegroupedSize));
    } else if (variant_ != nullptr || description_.hidden) {
      entry_->addFnAttr("nvvm.maxntid", std::to_string(kHeddleMaxBlockSize));
    }
  }

  Value* unpack(Argument& parameter) {
    const protocol::ArgumentT& argument = *description_.arguments[parameter.getArgNo()];
    if (Constant* fixed = variant_ != nullptr ? fixedValue(parameter, *variant_) : nullptr)
      return fixed;

    Value* address =
        builder_.CreateInBoundsPtrAdd(entry_->getArg(1), builder_.getInt64(argument.offset));
    const Align alignment = commonAlignment(kParameterAlignment, argument.offset);
    if (parameter.hasByValAttr()) {
      AllocaInst* copy = builder_.CreateAlloca(parameter.getParamByValType());
      copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
      builder_.CreateMemCpy(copy, copy->getAlign(), address, alignment, argument.size);
      parameter.removeAttr(Attribute::ByVal);
      return copy;
    }
    if (argument.kind != ArgumentKind::Local)
      return builder_.CreateAlignedLoad(parameter.getType(), address, alignment);

    // The mask only tells LLVM how the offset is aligned.
    Value* offset = builder_.CreateAlignedLoad(builder_.getInt32Ty(), address, alignment);
    offset = builder_.CreateAnd(offset, INT32_MAX & -protocol::kMemoryAlignment);
    return builder_.CreatePtrAdd(localMemoryAt(0), offset);
  }

  Function& kernel_;
  const protocol::VariantT* variant_;
  protocol::KernelT& description_;
  Optimizations& optimizations_;
  Traits traits_;
  GlobalVariable& shared_;
  IRBuilder<> builder_;
  Function* entry_ = nullptr;
};

}  // namespace

Function& makeEntry(Function& kernel, const protocol::VariantT* variant,
                    protocol::KernelT& description, Optimizations& optimizations) {
  return EntryBuilder(kernel, variant, description, optimizations).build();
}

}  // namespace heddle::compiler
