#include "compiler/cpu/analysis/linear_address.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "compiler/cpu/item/work_item.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

class Expansion {
 public:
  explicit Expansion(bool modular) : modular_(modular) {}

  void add(Value* value, std::uint64_t factor, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 10;
    const bool goesOn = depth < kMaxDepth && keepsPrecision(value);
    const APInt* number = nullptr;
    Value* a = nullptr;
    Value* b = nullptr;
    if (match(value, m_APInt(number))) {
      constant += factor * number->getSExtValue();
    } else if (goesOn && match(value, m_AddLike(m_Value(a), m_Value(b)))) {
      add(a, factor, depth + 1);
      add(b, factor, depth + 1);
    } else if (goesOn && match(value, m_Sub(m_Value(a), m_Value(b)))) {
      add(a, factor, depth + 1);
      add(b, -factor, depth + 1);
    } else if (goesOn && match(value, m_Mul(m_Value(a), m_APInt(number)))) {
      add(a, factor * number->getSExtValue(), depth + 1);
    } else if (goesOn && match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32)) {
      add(a, factor << number->getZExtValue(), depth + 1);
    } else if (goesOn && match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) &&
               keepsPrecision(a)) {
      add(a, factor, depth + 1);
    } else {
      factors[value] += factor;
    }
  }

  std::map<Value*, std::uint64_t> factors;
  std::uint64_t constant = 0;

 private:
  bool keepsPrecision(const Value* value) const {
    return value->getType()->isIntegerTy(64) || (modular_ && value->getType()->isIntegerTy(32));
  }

  bool modular_;
};

bool startsInBuffer(const Value& pointer) {
  if (const auto* gep = dyn_cast<GEPOperator>(&pointer)) return gep->isInBounds();
  if (const auto* parameter = dyn_cast<Argument>(&pointer))
    return !parameter->getAttributes().hasAttribute(kMayStrayAttribute);
  // An image's description holds the address of its pixels as a number.
  if (const auto* made = dyn_cast<IntToPtrInst>(&pointer)) {
    const auto* field = dyn_cast<LoadInst>(made->getOperand(0));
    return field != nullptr && made->getAddressSpace() == kGlobalSpace;
  }
  return isa<GlobalVariable, AllocaInst>(pointer);
}

}  // namespace

LinearAddress splitAddress(Value* pointer, function_ref<bool(Value*)> isRoot) {
  LinearAddress address{pointer};
  while (!isRoot(address.root)) {
    if (auto* cast = dyn_cast<AddrSpaceCastInst>(address.root)) {
      address.root = cast->getPointerOperand();
      continue;
    }

    auto* gep = dyn_cast<GetElementPtrInst>(address.root);
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (gep == nullptr || !gep->collectOffset(gep->getDataLayout(), 64, indices, constant)) break;
    for (const auto& [index, size] : indices) {
      address.terms.emplace_back(index, size.getSExtValue());
    }
    address.constant += constant.getSExtValue();
    address.root = gep->getPointerOperand();
  }
  return address;
}

bool liesInBuffer(const Value* pointer) {
  SmallSetVector<const Value*, 8> sources;
  sources.insert(pointer);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (!isa<PHINode, SelectInst, AddrSpaceCastOperator, FreezeInst>(sources[next])) {
      if (!startsInBuffer(*sources[next])) return false;
      continue;
    }
    for (const Value* operand : cast<User>(sources[next])->operand_values()) {
      if (operand->getType()->isPointerTy()) sources.insert(operand);
    }
  }
  return true;
}

LinearAddress canonicalAddress(Value* pointer, bool modular) {
  const LinearAddress split = splitAddress(pointer, [](Value*) { return false; });
  Expansion expansion(modular);
  for (const auto& [index, factor] : split.terms) {
    expansion.add(index, factor);
  }

  const auto wrap = [&](std::uint64_t number) { return SignExtend64(number, modular ? 32 : 64); };
  LinearAddress address{.root = split.root, .constant = wrap(expansion.constant + split.constant)};
  for (const auto& [value, factor] : expansion.factors) {
    if (wrap(factor) != 0) address.terms.emplace_back(value, wrap(factor));
  }
  return address;
}

}  // namespace heddle::compiler
