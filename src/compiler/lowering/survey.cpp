#include "compiler/lowering/survey.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool mentionsLocalMemory(const Value& value) {
  if (value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == kLocalSpace) {
    return true;
  }
  const auto* expression = dyn_cast<ConstantExpr>(&value);
  return expression && any_of(expression->operand_values(),
                              [](const Value* operand) { return mentionsLocalMemory(*operand); });
}

// Returns the instructions of the kernel and of all its callees.
std::vector<const Instruction*> instructionsRunBy(const Function& kernel) {
  std::vector<const Instruction*> code;
  append_range(code, make_pointer_range(instructions(kernel)));
  for (const Function* callee : realCallees(kernel)) {
    append_range(code, make_pointer_range(instructions(*callee)));
  }
  return code;
}

// Returns the pointers through which an instruction reads or writes, or lets a callee do so.
SmallVector<const Value*, 2> addressesOf(const Instruction& instruction) {
  if (realCallee(instruction) != nullptr) {
    const auto isPointer = [](const Value* value) { return value->getType()->isPointerTy(); };
    return SmallVector<const Value*, 2>(
        make_filter_range(cast<CallInst>(instruction).args(), isPointer));
  }
  if (const auto location = MemoryLocation::getOrNone(&instruction)) return {location->Ptr};
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction))
    return {copy->getRawDest(), copy->getRawSource()};
  if (const auto* fill = dyn_cast<MemSetInst>(&instruction)) return {fill->getRawDest()};
  return {};
}

bool isOwnObject(const Value& object, const Function& kernel,
                 const protocol::KernelT& description) {
  const unsigned space = object.getType()->getPointerAddressSpace();
  if (space == kPrivateSpace || space == kLocalSpace ||
      isa<Argument, GlobalValue, ConstantData>(object))
    return true;

  // An image's descriptor holds the address of its pixels as an integer.
  const auto* field =
      isa<IntToPtrInst>(object) ? dyn_cast<LoadInst>(cast<User>(object).getOperand(0)) : nullptr;
  const auto* argument =
      field ? dyn_cast<Argument>(getUnderlyingObject(field->getPointerOperand())) : nullptr;
  return argument && argument->getParent() == &kernel &&
         description.arguments[argument->getArgNo()]->kind == protocol::ArgumentKind::Image;
}

// False also if the pointer escapes.
bool isOnlyRead(const Argument& pointer) {
  SmallSetVector<const Value*, 16> derived;
  derived.insert(&pointer);
  for (std::size_t index = 0; index < derived.size(); ++index) {
    for (const Use& use : derived[index]->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      const auto* call = dyn_cast<CallInst>(user);
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        derived.insert(user);
      } else if (const Function* callee = realCallee(*user)) {
        derived.insert(callee->getArg(use.getOperandNo()));
      } else if (call ? !call->onlyReadsMemory(use.getOperandNo()) ||
                            !call->doesNotCapture(use.getOperandNo())
                      : !isa<LoadInst, ICmpInst>(user)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

bool ordersMemory(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return isStrongerThanMonotonic(update->getOrdering());
  }
  return instruction.isAtomic() || instruction.isVolatile();
}

Traits survey(const Function& kernel) {
  Traits traits{.usesSubGroups = kernel.hasFnAttribute(kWarpsAttribute)};
  const auto code = instructionsRunBy(kernel);
  for (const Instruction& instruction : make_pointee_range(code)) {
    const Primitive primitive = primitiveOf(instruction);
    switch (primitive) {
      case Primitive::GroupId:
      case Primitive::GroupCount:
      case Primitive::LocalId:
      case Primitive::LocalLinearId:
      case Primitive::LocalSize:
      case Primitive::EnqueuedLocalSize:
      case Primitive::GroupScratch: traits.usesGroups = true; break;
      case Primitive::Yield:
      case Primitive::Barrier: traits.hasBarrier = true; break;
      case Primitive::GridWord:
      case Primitive::HostCall: traits.callsHost = true; break;
      case Primitive::LaneCount: traits.readsSubGroupWidth = true; break;
      case Primitive::LaneId: traits.usesSubGroups = true; break;
      default: traits.usesSubGroups |= isAcrossLanes(primitive);
    }
    traits.ordersMemory |= ordersMemory(instruction);
    traits.usesLocalMemory |= any_of(instruction.operand_values(), [](const Value* operand) {
      return mentionsLocalMemory(*operand);
    });
  }
  traits.exchangesPointers =
      any_of(code, IsaPred<AtomicRMWInst>) && any_of(code, [](const Instruction* instruction) {
        return isa<IntToPtrInst, LoadInst, AtomicRMWInst>(instruction) &&
               instruction->getType()->isPointerTy();
      });
  traits.usesGroups |= traits.usesLocalMemory || traits.hasBarrier || traits.usesSubGroups;
  return traits;
}

void describeReads(const Function& kernel, protocol::KernelT& description) {
  for (auto [parameter, argument] : zip_equal(kernel.args(), description.arguments)) {
    if (argument->kind == protocol::ArgumentKind::Image) {
      argument->is_only_read = argument->access == protocol::Access::ReadOnly;
    } else if (argument->kind == protocol::ArgumentKind::Buffer) {
      argument->is_only_read =
          argument->address_space == protocol::AddressSpace::Constant || isOnlyRead(parameter);
    }
  }
}

bool followsPointers(const Function& kernel, const protocol::KernelT& description) {
  for (const Instruction* instruction : instructionsRunBy(kernel)) {
    for (const Value* address : addressesOf(*instruction)) {
      SmallVector<const Value*> objects;
      getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
      if (!all_of(objects,
                  [&](const Value* object) { return isOwnObject(*object, kernel, description); }))
        return true;
    }
  }
  return false;
}

bool accumulatesInBuffer(Function& kernel, const protocol::KernelT& description) {
  if (const std::size_t loops = countLoops(kernel); loops == 0 || loops > kMaxAnalyzedLoops)
    return false;

  const auto bufferOf = [&](const Instruction& access) -> const Argument* {
    const Value* pointer = getLoadStorePointerOperand(&access);
    const auto* argument = pointer ? dyn_cast<Argument>(getUnderlyingObject(pointer)) : nullptr;
    const auto* declared = argument ? description.arguments[argument->getArgNo()].get() : nullptr;
    return declared && declared->kind == protocol::ArgumentKind::Buffer && !declared->is_restrict
               ? argument
               : nullptr;
  };
  const auto loadsFromOther = [&](const Loop& loop, const Argument* written) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) {
      return any_of(*block, [&](const Instruction& load) {
        return isa<LoadInst>(load) && bufferOf(load) != nullptr && bufferOf(load) != written;
      });
    });
  };

  LoopFacts facts(kernel);
  return any_of(instructions(kernel), [&](Instruction& store) {
    const Loop* loop = facts.loops.getLoopFor(store.getParent());
    return loop != nullptr && isa<StoreInst>(store) && bufferOf(store) != nullptr &&
           facts.evolution.isLoopInvariant(
               facts.evolution.getSCEV(getLoadStorePointerOperand(&store)), loop) &&
           loadsFromOther(*loop, bufferOf(store));
  });
}

bool isWorthSpecializing(const Value& value) {
  if (!value.getType()->isIntegerTy()) return false;

  bool steers = false;
  SmallSetVector<const Value*, 16> dependents;
  dependents.insert(&value);
  for (std::size_t next = 0; next < dependents.size(); ++next) {
    for (const User* user : dependents[next]->users()) {
      const auto& instruction = cast<Instruction>(*user);
      // An address differs in every run.
      if (isa<IntToPtrInst>(user) && value.getType()->isIntegerTy(64)) return false;
      steers |= isa<GetElementPtrInst, BranchInst, SwitchInst>(user) ||
                (instruction.isIntDivRem() && user->getOperand(1) == dependents[next]);
      if (user->getType()->isIntegerTy() && !instruction.mayReadOrWriteMemory()) {
        dependents.insert(user);
      }
    }
  }
  return steers;
}

}  // namespace heddle::compiler
