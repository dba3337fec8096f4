#include "compiler/cpu/vectorize/records.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/vectorize/shuffles.h"
#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Vectors = Records::Vectors;

bool isElementwise(const Value& value) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&value))
    return isTriviallyVectorizable(call->getIntrinsicID());
  if (const auto* conversion = dyn_cast<CastInst>(&value)) {
    const auto* from = dyn_cast<VectorType>(conversion->getSrcTy());
    return from && from->getElementCount() == cast<VectorType>(value.getType())->getElementCount();
  }
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst>(value);
}

Vectors operandsAt(const Vectors& fields, unsigned index) {
  return map_to_vector<4>(fields,
                          [&](Value* field) { return cast<User>(field)->getOperand(index); });
}

bool areAlike(const Vectors& fields) {
  return all_of(fields, [&](const Value* field) {
    return isElementwise(*field) && isElementwise(*fields.front()) &&
           cast<Instruction>(field)->isSameOperationAs(cast<Instruction>(fields.front()));
  });
}

// Such fields take one shuffle per vector, which LLVM hoists if they are loop-invariant.
bool areCheapToPack(const Vectors& fields) {
  return all_equal(fields) || all_of(fields, [](Value* field) { return getSplatValue(field); });
}

Vectors packByShuffles(IRBuilder<>& builder, const Vectors& fields) {
  const unsigned lanes = cast<FixedVectorType>(fields.front()->getType())->getNumElements();
  const unsigned count = fields.size();
  const unsigned distance = all_equal(fields) ? 0 : lanes;

  Vectors packed;
  for (unsigned first = 0; first < count * lanes; first += lanes) {
    SmallVector<int> indices;
    for (unsigned element = first; element < first + lanes; ++element) {
      indices.push_back(static_cast<int>((element % count * distance) + (element / count)));
    }
    packed.push_back(pick(builder, fields, indices));
  }
  return packed;
}

class Packer {
 public:
  explicit Packer(const std::map<Vectors, Vectors>& loaded) : loaded_(loaded) {}

  bool gains(const Vectors& fields) { return canPack(fields) && meetsLoad_; }

  Vectors pack(IRBuilder<>& builder, const Vectors& fields) {
    if (!fields.front()->getType()->isVectorTy()) return fields;
    if (const auto load = loaded_.find(fields); load != loaded_.end()) return load->second;
    if (areCheapToPack(fields)) return packByShuffles(builder, fields);

    Vectors& packed = operations_.at(fields);
    if (!packed.empty()) return packed;
    const auto* model = cast<Instruction>(fields.front());
    SmallVector<Vectors> operands;
    for (const unsigned index : seq(model->getNumOperands())) {
      operands.push_back(pack(builder, operandsAt(fields, index)));
    }
    for (const std::size_t vector : seq(fields.size())) {
      Instruction* copy = model->clone();
      for (Value* field : fields) {
        copy->andIRFlags(field);
      }
      for (auto [index, operand] : enumerate(operands)) {
        copy->setOperand(index, operand[vector]);
      }
      packed.push_back(builder.Insert(copy));
    }
    return packed;
  }

 private:
  bool canPack(const Vectors& fields) {
    // A scalar operand, such as the callee, must be the same for all fields.
    if (!fields.front()->getType()->isVectorTy()) return all_equal(fields);
    meetsLoad_ |= loaded_.contains(fields);
    if (loaded_.contains(fields) || areCheapToPack(fields) || operations_.contains(fields))
      return true;
    if (!areAlike(fields) || operations_.size() == kMaxPackedOperations) return false;

    operations_[fields] = {};
    return all_of(seq(cast<User>(fields.front())->getNumOperands()),
                  [&](unsigned index) { return canPack(operandsAt(fields, index)); });
  }

  const std::map<Vectors, Vectors>& loaded_;
  std::map<Vectors, Vectors> operations_;
  bool meetsLoad_ = false;
};

}  // namespace

Vectors Records::computePacked(IRBuilder<>& builder, const Vectors& fields) const {
  Packer packer(packed_);
  return packer.gains(fields) ? packer.pack(builder, fields) : Vectors{};
}

}  // namespace heddle::compiler
