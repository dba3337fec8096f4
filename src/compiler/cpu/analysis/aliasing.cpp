#include "compiler/cpu/analysis/aliasing.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// One buffer can be both a constant and a global argument.
unsigned memoryOf(unsigned space) {
  return space == kConstantSpace ? kGlobalSpace : space;
}

// Whether every pointer to its memory derives from it. Two buffer arguments may be one buffer.
bool isAlone(const Value* base) {
  const auto* parameter = dyn_cast<Argument>(base);
  return isIdentifiedFunctionLocal(base) ||
         (parameter && parameter->getAttributes().hasAttribute(kAloneAttribute));
}

}  // namespace

MemoryObject MemoryObject::of(const Value* pointer) {
  const Value* base = getUnderlyingObject(pointer, /*MaxLookup=*/0);
  MemoryObject object{.space = pointer->getType()->getPointerAddressSpace()};
  if (!isa<Argument, GlobalVariable, AllocaInst>(base)) return object;

  object.base = base;
  if (object.space == kGenericSpace) object.space = base->getType()->getPointerAddressSpace();
  return object;
}

bool MemoryObject::isBuffer() const {
  return memoryOf(space) == kGlobalSpace && isa_and_present<Argument>(base);
}

bool mayAliasAnyBuffer(const Value* object) {
  return isa<Argument>(object) && !isAlone(object);
}

bool mayAlias(const MemoryObject& first, const MemoryObject& second) {
  const bool areSpacesKnown = first.space != kGenericSpace && second.space != kGenericSpace;
  if (areSpacesKnown && memoryOf(first.space) != memoryOf(second.space)) return false;
  if (first.base == nullptr || second.base == nullptr || first.base == second.base) return true;
  return !isAlone(first.base) && !isAlone(second.base);
}

}  // namespace heddle::compiler
