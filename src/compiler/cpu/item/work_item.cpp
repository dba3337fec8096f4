#include "compiler/cpu/item/work_item.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/item/alignment.h"
#include "compiler/cpu/item/callees.h"
#include "compiler/cpu/item/queries.h"
#include "compiler/lowering/fixed_arguments.h"
#include "compiler/lowering/variables.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t kScratchSize = 640;

std::optional<Extent> knownGroupSize(const protocol::VariantT* variant,
                                     const protocol::KernelT& kernel) {
  const std::vector<unsigned>* sizes = nullptr;
  if (kernel.needs_uniform_groups) sizes = &kernel.required_group_size;
  if (variant && !variant->local_size.empty()) sizes = &variant->local_size;
  if (sizes == nullptr || sizes->empty()) return std::nullopt;
  return Extent{sizes->at(0), sizes->at(1), sizes->at(2)};
}

// Otherwise it is the general code for wide addressing.
bool isSpecialized(const protocol::VariantT& variant) {
  return !variant.wide_addressing || variant.disjoint_buffers || !variant.local_size.empty() ||
         !variant.global_size.empty() || !variant.fixed_arguments.empty();
}

class ItemBuilder {
 public:
  ItemBuilder(Function& kernel, const protocol::VariantT* variant, protocol::KernelT& description,
              Optimizations& optimizations)
      : kernel_(kernel),
        variant_(variant),
        description_(description),
        builder_(kernel.getContext()) {
    item_.traits = survey(kernel);
    item_.optimizations = &optimizations;
    item_.wideAddressing = description.wide_addressing;
    item_.isHot = variant && isSpecialized(*variant) && optimizations.fires("variants");
    item_.isCandidate = item_.isHot && variant->candidate && optimizations.fires("autotuning");
    if (variant) item_.computeUnits = std::max(variant->compute_units, 1U);
    if (item_.traits.usesGroups) item_.groupSize = knownGroupSize(variant, description);
    if (variant && !variant->global_size.empty()) {
      const auto& sizes = variant->global_size;
      item_.globalSize = {sizes.at(0), sizes.at(1), sizes.at(2)};
    }
    item_.positions = choosePositions();
  }

  WorkItem build() {
    const SmallVector<GlobalVariable*> variables = localVariablesOf(kernel_);
    findFixableArguments(kernel_, description_);
    declare(variables.size());
    item_.function->splice(item_.function->end(), &kernel_);
    builder_.SetInsertPointPastAllocas(item_.function);

    for (Argument& argument : kernel_.args()) {
      argument.replaceAllUsesWith(passArgument(argument));
    }
    placeLocalVariables(variables);
    handClaimsToBarriers();
    answerQueries(*item_.function, item_, description_.sub_group_size);
    adoptCallees(item_, description_.sub_group_size);

    description_.ignores_groups = !item_.traits.usesGroups;
    description_.calls_host = item_.traits.callsHost;
    return item_;
  }

 private:
  Positions choosePositions() const {
    if (!item_.traits.usesGroups) {
      return item_.wideAddressing ? Positions::Local : Positions::Global;
    }
    return item_.traits.usesSubGroups && !rowsFitSubGroups() ? Positions::Linear : Positions::Local;
  }

  // Whether each sub-group is a piece of one row, or whole rows of one plane.
  bool rowsFitSubGroups() const {
    if (!item_.groupSize) return false;
    const Extent size = *item_.groupSize;
    const unsigned lanes = description_.sub_group_size;
    return size[0] % lanes == 0 || (lanes % size[0] == 0 && size[0] * size[1] % lanes == 0);
  }

  Argument* parameter(unsigned index) const { return item_.function->getArg(index); }

  void declare(std::size_t localVariables) {
    Type* localPointer = builder_.getPtrTy(kLocalSpace);
    SmallVector<Type*> types(kFirstArgument, builder_.getInt32Ty());
    if (item_.wideAddressing) {
      std::fill(&types[kGroupId], &types[kEnqueuedSize], builder_.getInt64Ty());
    }
    types[kPacketMemory] = types[kLaunch] = types[kSink] = builder_.getPtrTy();
    types[kScratch] = localPointer;
    append_range(types, kernel_.getFunctionType()->params());
    types.append(localVariables, localPointer);

    item_.function = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                                      GlobalValue::InternalLinkage, 0,
                                      symbolOf(kernel_.getName(), "item"), kernel_.getParent());
    item_.function->addFnAttrs(
        AttrBuilder(kernel_.getContext(), kernel_.getAttributes().getFnAttrs()));
    item_.function->removeFnAttr(Attribute::Memory);
    item_.function->removeFnAttr(Attribute::NoInline);
    item_.function->removeFnAttr(Attribute::OptimizeNone);
    item_.function->removeFnAttr(Attribute::AlwaysInline);

    for (unsigned index = 0; index < kFirstArgument; ++index) {
      parameter(index)->addAttr(Attribute::NoUndef);
      if (types[index]->isIntegerTy(32)) limit(*parameter(index), upperBound(index));
    }
    for (unsigned dimension = 0; item_.wideAddressing && item_.globalSize && dimension < 3;
         ++dimension) {
      limit(*parameter(kOrigin + dimension), (*item_.globalSize)[dimension]);
    }
    parameter(kPacketMemory)->addAttr(Attribute::get(builder_.getContext(), kAloneAttribute));
  }

  std::uint64_t upperBound(unsigned index) const {
    if (index == kSlot) return protocol::kMaxGroupSize;
    if (index >= kPosition + 3) return protocol::kNarrowLimit;
    if (!item_.traits.usesGroups) {
      const bool known = item_.globalSize && item_.positions == Positions::Global;
      return known ? (*item_.globalSize)[index] : protocol::kNarrowLimit;
    }
    const bool known = item_.groupSize && item_.positions == Positions::Local;
    return known ? (*item_.groupSize)[index] : protocol::kMaxGroupSize;
  }

  void limit(Argument& parameter, std::uint64_t end) {
    const unsigned bits = parameter.getType()->getIntegerBitWidth();
    const ConstantRange range(APInt(bits, 0), APInt(bits, end));
    parameter.addAttr(Attribute::get(builder_.getContext(), Attribute::Range, range));
  }

  Value* passArgument(Argument& original) {
    const protocol::ArgumentT& description = *description_.arguments[original.getArgNo()];
    Argument* passed = parameter(kFirstArgument + original.getArgNo());
    if (original.hasByValAttr()) return copyOf(*passed, original);

    if (description.kind == protocol::ArgumentKind::Local) {
      claimAlone(*passed);
    } else if (description.kind == protocol::ArgumentKind::Buffer) {
      if (description.is_restrict || description_.needs_disjoint_buffers) claimAlone(*passed);
    }
    Constant* fixed = variant_ != nullptr ? fixedValue(original, *variant_) : nullptr;
    return fixed ? static_cast<Value*>(fixed) : passed;
  }

  void claimAlone(Argument& pointer) {
    if (!item_.optimizations->fires("no-alias")) return;
    pointer.addAttr(Attribute::get(pointer.getContext(), kAloneAttribute));
    // LLVM would also conclude that no fence can concern this memory.
    if (item_.traits.ordersMemory || item_.traits.exchangesPointers) return;
    pointer.addAttr(Attribute::NoAlias);
    claimed_.push_back(&pointer);
  }

  // Each work-item owns its struct. LLVM drops the copy if it is never written.
  Value* copyOf(Argument& passed, const Argument& original) {
    const DataLayout& layout = kernel_.getDataLayout();
    Type* type = original.getParamByValType();
    const Align alignment = original.getParamAlign().value_or(layout.getABITypeAlign(type));
    const Align given = assuredPartOf(alignment);
    const std::uint64_t size = layout.getTypeAllocSize(type);
    AttrBuilder facts(builder_.getContext());
    facts.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
    passed.addAttrs(facts.addDereferenceableAttr(size).addAlignmentAttr(given));

    auto* copy = new AllocaInst(type, 0, nullptr, alignment, "", item_.function->front().begin());
    builder_.CreateMemCpy(copy, alignment, &passed, given, size);
    return copy;
  }

  void placeLocalVariables(ArrayRef<GlobalVariable*> variables) {
    const DataLayout& layout = kernel_.getDataLayout();
    std::uint64_t size =
        callsTo(Primitive::GroupScratch, *item_.function).empty() ? 0 : kScratchSize;
    for (auto [index, variable] : enumerate(variables)) {
      const std::uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
      // Arrays start on a cache line, so that vectors do not straddle two.
      const Align alignment =
          std::max(layout.getPreferredAlign(variable), Align(bytes < 64 ? 1 : 64));
      size = alignTo(size, assuredPartOf(alignment));
      item_.localPlaces.push_back({size, alignment.value()});
      size += bytes + slackFor(alignment);

      Argument* passed = parameter(kFirstArgument + kernel_.arg_size() + index);
      claimAlone(*passed);
      passed->addAttr(Attribute::getWithDereferenceableBytes(kernel_.getContext(),
                                                             std::max<std::uint64_t>(bytes, 1)));
      variable->replaceUsesWithIf(passed, [&](const Use& use) {
        const auto* user = dyn_cast<Instruction>(use.getUser());
        return user && user->getFunction() == item_.function;
      });
    }
    description_.static_local_size = size;
  }

  // So that LLVM expects all that is claimed to change there.
  void handClaimsToBarriers() {
    for (Instruction& instruction : make_early_inc_range(instructions(*item_.function))) {
      if (!suspends(primitiveOf(instruction))) continue;
      auto* call = cast<CallInst>(&instruction);
      FunctionCallee barrier = kernel_.getParent()->getOrInsertFunction(
          call->getCalledFunction()->getName().str() + ".over",
          FunctionType::get(builder_.getVoidTy(), true));
      // A call stays convergent only if its callee is, and otherwise gets copied into branches.
      cast<Function>(barrier.getCallee())->setConvergent();
      builder_.SetInsertPoint(call);
      CallInst* replacement = builder_.CreateCall(barrier, claimed_);
      replacement->setConvergent();
      replacement->setDoesNotThrow();
      call->eraseFromParent();
    }
  }

  Function& kernel_;
  const protocol::VariantT* variant_;
  protocol::KernelT& description_;
  IRBuilder<> builder_;
  WorkItem item_;
  SmallVector<Value*> claimed_;
};

}  // namespace

WorkItem makeWorkItem(Function& kernel, const protocol::VariantT* variant,
                      unsigned defaultSubGroupSize, protocol::KernelT& description,
                      Optimizations& optimizations) {
  const unsigned required = description.required_sub_group_size;
  description.sub_group_size = required != 0 ? required : defaultSubGroupSize;
  return ItemBuilder(kernel, variant, description, optimizations).build();
}

std::string symbolOf(StringRef kernel, StringRef part) {
  // Names that start with "llvm." are those of intrinsics.
  // The linker would take what follows an @ for a version, and drop a name that starts with ".L".
  return (kernel.starts_with('.') ? "$" : "") + join(split(kernel, '@'), "$at$") +
         (kernel == "llvm" ? "_." : ".") + part.str();
}

void inheritAloneAttributes(const Function& item, Function& packet) {
  const AttributeList known = item.getAttributes();
  for (Argument& parameter : packet.args()) {
    const Attribute alone = known.getParamAttr(parameter.getArgNo(), kAloneAttribute);
    if (alone.isValid()) parameter.addAttr(alone);
  }
}

void letLocalArraysAlias(const WorkItem& item) {
  for (Argument& parameter : item.function->args()) {
    if (parameter.getType() == PointerType::get(parameter.getContext(), kLocalSpace))
      parameter.removeAttr(Attribute::NoAlias);
  }
}

}  // namespace heddle::compiler
