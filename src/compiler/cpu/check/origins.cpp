#include "compiler/cpu/check/origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "compiler/cpu/check/marks.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::AddressSpace;
using protocol::ArgumentKind;

bool isMarkedTrusted(const Value* value) {
  return isa<Instruction>(value) && cast<Instruction>(value)->hasMetadata(kTrustedMark);
}

// Adds the pointers from which `integer` was computed. One that is not just added to or masked
// counts as null.
void collectPointers(Value* integer, bool isAdded, SmallVectorImpl<Value*>& pointers,
                     DenseSet<std::pair<Value*, int>>& seen) {
  auto* operation = dyn_cast<Operator>(integer);
  if (operation == nullptr || !seen.insert({operation, isAdded}).second) return;
  if (isa<PtrToIntOperator>(operation))
    return pointers.push_back(isAdded ? operation->getOperand(0) : nullptr);

  const unsigned opcode = operation->getOpcode();
  const auto* mask =
      opcode == Instruction::And ? dyn_cast<ConstantInt>(operation->getOperand(1)) : nullptr;
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, CmpInst>(operation) ||
      operation->getType()->isPointerTy())
    return;

  for (const Use& operand : operation->operands()) {
    const bool isTerm = opcode == Instruction::Sub
                            ? operand.getOperandNo() == 0
                            : (mask != nullptr && mask->isNegative()) ||
                                  is_contained({Instruction::Add, Instruction::Or}, opcode);
    collectPointers(operand, isAdded && isTerm, pointers, seen);
  }
}

// Returns null unless `integer` is an offset from just one pointer.
Value* pointerIn(Value* integer) {
  SmallVector<Value*> pointers;
  DenseSet<std::pair<Value*, int>> seen;
  collectPointers(integer, true, pointers, seen);
  return pointers.size() == 1 ? pointers.front() : nullptr;
}

// Returns the pointers that this one is directly derived from. A root has none.
SmallVector<Value*, 2> parentsOf(Value* pointer) {
  if (auto* phi = dyn_cast<PHINode>(pointer))
    return to_vector_of<Value*, 2>(phi->incoming_values());
  if (auto* choice = dyn_cast<SelectInst>(pointer)) {
    return {choice->getTrueValue(), choice->getFalseValue()};
  }
  if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer)) {
    return {cast<User>(pointer)->getOperand(0)};
  }
  if (Operator::getOpcode(pointer) == Instruction::IntToPtr && !isMarkedTrusted(pointer)) {
    if (Value* source = pointerIn(cast<User>(pointer)->getOperand(0))) return {source};
  }
  return {};
}

SmallVector<Value*> rootsOf(Value* pointer) {
  SmallVector<Value*> roots;
  SmallSetVector<Value*, 16> ancestors;
  ancestors.insert(pointer);
  for (std::size_t next = 0; next < ancestors.size(); ++next) {
    const auto parents = parentsOf(ancestors[next]);
    if (parents.empty()) roots.push_back(ancestors[next]);
    ancestors.insert_range(parents);
  }
  return roots;
}

AddressSpace spaceOf(const Value& pointer) {
  switch (pointer.getType()->getPointerAddressSpace()) {
    case kGlobalSpace: return AddressSpace::Global;
    case kConstantSpace: return AddressSpace::Constant;
    case kLocalSpace: return AddressSpace::Local;
    default: return AddressSpace::Private;
  }
}

}  // namespace

Origins::Origins(Function& kernel, protocol::KernelT& description)
    : kernel_(kernel), description_(description), list_(description.checks->origins) {
  while (list_.size() <= protocol::kTrustedOrigin) {
    list_.push_back(std::make_unique<protocol::OriginT>());
  }
}

std::uint16_t Origins::numberOf(Value* root) {
  if (const std::uint16_t number = numbers_.lookup(root)) return number;
  if (isMarkedTrusted(root) || primitiveOf(*root) == Primitive::GroupScratch) {
    return protocol::kTrustedOrigin;
  }
  if (!isa<Argument, AllocaInst, GlobalVariable>(root) || list_.size() > UINT16_MAX) {
    return protocol::kUnknownOrigin;
  }

  const DataLayout& layout = kernel_.getDataLayout();
  auto origin = std::make_unique<protocol::OriginT>();
  origin->address_space = spaceOf(*root);
  if (const auto* parameter = dyn_cast<Argument>(root)) {
    const protocol::ArgumentT& argument = *description_.arguments[parameter->getArgNo()];
    const bool isHandle =
        argument.kind == ArgumentKind::Image || argument.kind == ArgumentKind::Pipe;
    if (isHandle) return protocol::kTrustedOrigin;
    origin->name = argument.name;
    origin->size = argument.size;
    if (argument.kind != ArgumentKind::Value) origin->argument = parameter->getArgNo();
  } else if (const auto* variable = dyn_cast<GlobalVariable>(root)) {
    const MDNode* name = variable->getMetadata(kSourceNameMark);
    if (name == nullptr) return protocol::kTrustedOrigin;
    origin->name = cast<MDString>(name->getOperand(0))->getString();
    origin->size = layout.getTypeAllocSize(variable->getValueType());
    if (variable->isConstant()) origin->address_space = AddressSpace::Constant;
  } else {
    // Strip the suffixes that inlining and SROA add.
    origin->name = root->getName().split('.').first;
    origin->size = cast<AllocaInst>(root)->getAllocationSize(layout).value_or(TypeSize::getZero());
  }
  list_.push_back(std::move(origin));
  return numbers_[root] = list_.size() - 1;
}

Origins::Origin Origins::ofRoot(Value* root) {
  if (const auto known = known_.find(root); known != known_.end()) return known->second;

  IRBuilder<> builder(kernel_.getContext());
  const std::uint16_t number = numberOf(root);
  if (number <= protocol::kTrustedOrigin) return {builder.getInt64(number), builder.getInt64(0)};

  if (auto* variable = dyn_cast<AllocaInst>(root)) {
    builder.SetInsertPoint(variable->getNextNode());
  } else {
    builder.SetInsertPoint(kernel_.front().begin());
  }
  return known_[root] = {builder.getInt64(number),
                         builder.CreatePtrToInt(root, builder.getInt64Ty())};
}

Origins::Origin Origins::of(Value* pointer) {
  if (const auto known = known_.find(pointer); known != known_.end()) return known->second;
  if (const auto roots = rootsOf(pointer); roots.size() == 1) return ofRoot(roots.front());

  if (auto* phi = dyn_cast<PHINode>(pointer)) {
    IRBuilder<> builder(phi);
    PHINode* number = builder.CreatePHI(builder.getInt64Ty(), 2);
    PHINode* address = builder.CreatePHI(builder.getInt64Ty(), 2);
    known_[pointer] = {number, address};
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
      const Origin incoming = of(value);
      number->addIncoming(incoming.number, block);
      address->addIncoming(incoming.address, block);
    }
    return {number, address};
  }

  auto* choice = dyn_cast<SelectInst>(pointer);
  if (choice == nullptr) return of(parentsOf(pointer).front());

  const Origin yes = of(choice->getTrueValue());
  const Origin no = of(choice->getFalseValue());
  IRBuilder<> builder(choice);
  return known_[pointer] = {builder.CreateSelect(choice->getCondition(), yes.number, no.number),
                            builder.CreateSelect(choice->getCondition(), yes.address, no.address)};
}

void Origins::noteWrite(Value* pointer) {
  for (Value* root : rootsOf(pointer)) {
    const std::uint16_t number = numberOf(root);
    list_[number]->may_be_written = true;
  }
}

}  // namespace heddle::compiler
