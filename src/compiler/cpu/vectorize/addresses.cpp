#include "compiler/cpu/vectorize/addresses.h"

#include <llvm/Analysis/ValueTracking.h>

#include <numeric>

#include "compiler/cpu/analysis/aliasing.h"
#include "compiler/support/address_space.h"
#include "protocol/cpu/launch_abi.h"

namespace heddle::compiler {

using namespace llvm;

Addresses::Addresses(PacketWriter& writer, Value* pointer, unsigned vectorIndex, std::int64_t bias)
    : writer_(writer),
      builder_(writer.builder),
      pointer_(pointer),
      vectorIndex_(vectorIndex),
      bias_(bias),
      shape_(writer.shapes.of(pointer)) {
  // An `inbounds` GEP also proves that its base pointer lies in the buffer.
  bool isVouchedFor = true;
  path_ = splitAddress(pointer, [&](Value* value) {
    isRooted_ = writer.shapes.isFlat(value) && (isVouchedFor || liesInBuffer(value));
    if (const auto* gep = dyn_cast<GetElementPtrInst>(value)) isVouchedFor &= gep->isInBounds();
    return isRooted_;
  });

  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const bool isNear = !writer.wideAddressing || space == kLocalSpace || space == kPrivateSpace;
  isRooted_ &= isNear;
  isCertain_ = shape_.isExact() || (shape_.isAffine() && isNear &&
                                    (firstLaneIsRight() || (isRooted_ && areLanesClose())));

  scale_ = std::gcd(scale_, path_.constant);
  for (const auto& [value, factor] : path_.terms) {
    scale_ = std::gcd(scale_, factor);
  }
  if (isRooted_ && !isCertain_) indices_ = distance(true);
}

// Whether the first lane's address can serve as the base. An inactive lane's index may have
// wrapped, as `x - 1` does under `if (x > 0)`.
bool Addresses::firstLaneIsRight() const {
  const bool usesFirstSlot = shape_.kind == Shape::Kind::Shared || vectorIndex_ == 0;
  return shape_.isExact() || writer_.mask.isFull || (writer_.mask.hasFirstSlot && usesFirstSlot);
}

// If the lanes are close, the first lane's distance from the root fits in an int even if that lane
// points outside the buffer.
bool Addresses::areLanesClose() const {
  return all_of(seq(writer_.layout.lanes), [&](unsigned lane) {
    return -protocol::kMaxLaneDistance <= offsetOf(lane) &&
           offsetOf(lane) <= protocol::kMaxLaneDistance;
  });
}

std::int64_t Addresses::offsetOf(unsigned lane) const {
  const unsigned first = vectorIndex_ * writer_.layout.lanes;
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(shape_.offset(first + lane)) -
                                   shape_.offset(first));
}

Value* Addresses::distance(bool ofAllLanes) {
  Type* int32 = builder_.getInt32Ty();
  const auto scaled = [&](Value* value, std::int64_t factor) {
    Type* type = value->getType()->getWithNewType(int32);
    Value* narrow = builder_.CreateSExtOrTrunc(value, type);
    if (factor == scale_) return narrow;
    return builder_.CreateMul(narrow, ConstantInt::getSigned(type, factor / scale_, true));
  };

  Value* shared = ConstantInt::getSigned(int32, path_.constant / scale_, true);
  Values vectors;
  for (const auto& [value, factor] : path_.terms) {
    if (ofAllLanes && !writer_.shapes.isFlat(value)) {
      vectors.push_back(scaled(writer_.vector(value, vectorIndex_), factor));
    } else {
      shared = builder_.CreateAdd(scaled(writer_.scalar(value, vectorIndex_), factor), shared);
    }
  }
  if (!ofAllLanes) return shared;

  Value* sum = builder_.CreateVectorSplat(writer_.layout.lanes, shared);
  for (Value* vector : vectors) {
    sum = builder_.CreateAdd(vector, sum);
  }
  return sum;
}

Value* Addresses::root(std::int64_t offset) {
  Value* root =
      builder_.CreateAddrSpaceCast(writer_.scalar(path_.root, vectorIndex_), pointer_->getType());
  return builder_.CreatePtrAdd(root, builder_.getInt64(bias_ + offset));
}

Value* Addresses::fromRoot(Value* index, std::int64_t offset) {
  return builder_.CreateGEP(builder_.getIntNTy(scale_ * 8), root(offset), index);
}

// Two objects that lie side by side would pass, and LLVM would see an access to the first alone.
bool Addresses::canTestShape() const {
  if (writer_.shapes.isFlat(path_.root)) return true;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer_, objects, nullptr, /*MaxLookup=*/0);
  return (objects.size() == 1 && writer_.shapes.of(objects.front()).isAffine()) ||
         all_of(objects, mayAliasAnyBuffer);
}

Value* Addresses::emitShapeTest() {
  // The first lane may be inactive, and its address poison.
  tested_ = builder_.CreateFreeze(isRooted_ ? indices_ : vector(0));
  Value* actual =
      isRooted_ ? tested_ : builder_.CreatePtrToInt(tested_, writer_.wide(builder_.getInt64Ty()));
  const std::int64_t unit = isRooted_ ? scale_ : 1;

  Value* first = builder_.CreateExtractElement(actual, uint64_t{0});
  Value* expected = builder_.CreateAdd(builder_.CreateVectorSplat(writer_.layout.lanes, first),
                                       writer_.constantVector(first->getType(), [&](unsigned lane) {
                                         return offsetOf(lane) / unit;
                                       }));
  if (isRooted_) indices_ = tested_;
  Value* strays = builder_.CreateAnd(writer_.mask.vectors[vectorIndex_],
                                     builder_.CreateICmpNE(actual, expected));
  return builder_.CreateNot(writer_.any(strays));
}

Value* Addresses::base() {
  if (!isCertain_) {
    Value* first = builder_.CreateExtractElement(tested_, uint64_t{0});
    return isRooted_ ? fromRoot(first, 0) : first;
  }
  if (!firstLaneIsRight()) {
    // The shape holds modulo 2^32 bytes, not elements, so scale the distance before extending it.
    Value* bytes = builder_.CreateMul(distance(false), builder_.getInt32(scale_));
    return builder_.CreatePtrAdd(root(0), builder_.CreateSExt(bytes, builder_.getInt64Ty()));
  }

  // One register serves all vectors that share a base.
  const bool isShared = shape_.kind == Shape::Kind::Shared;
  const std::int64_t offset = isShared ? shape_.offset(vectorIndex_ * writer_.layout.lanes) : 0;
  return builder_.CreatePtrAdd(writer_.scalar(pointer_, isShared ? 0 : vectorIndex_),
                               builder_.getInt64(bias_ + offset));
}

// At least one slot is active and so points into the group's memory. The others then lie within its
// margin if they are near enough.
bool Addresses::areAllOwned() const {
  // The 512 bytes leave room for the fields and the rest of a vector past the farthest slot.
  constexpr std::int64_t kReach = (protocol::kGroupMemoryMargin / 2) - 512;
  const auto isNear = [](std::int64_t offset) { return -kReach <= offset && offset <= kReach; };
  const auto* object = dyn_cast<Argument>(getUnderlyingObject(pointer_));
  const bool isInGroup = pointer_->getType()->getPointerAddressSpace() == kLocalSpace ||
                         (object != nullptr && object->getArgNo() == kPacketMemory);
  return isInGroup && isCertain_ && shape_.kind == Shape::Kind::Shared &&
         all_of(shape_.offsets, isNear);
}

Value* Addresses::vector(std::int64_t offset) {
  if (isCertain_) {
    Value* distances = writer_.constantVector(builder_.getInt64Ty(),
                                              [&](unsigned lane) { return offsetOf(lane); });
    return builder_.CreatePtrAdd(builder_.CreatePtrAdd(base(), builder_.getInt64(offset)),
                                 distances);
  }
  if (isRooted_) return fromRoot(indices_, offset);
  return builder_.CreatePtrAdd(writer_.vector(pointer_, vectorIndex_),
                               builder_.getInt64(bias_ + offset));
}

Value* Addresses::ofLane(unsigned lane, bool isMasked) {
  if (isMasked) {
    Value* sink =
        builder_.CreateVectorSplat(writer_.layout.lanes, writer_.sink(pointer_->getType()));
    Value* safe = builder_.CreateSelect(writer_.mask.vectors[vectorIndex_], vector(0), sink);
    return builder_.CreateExtractElement(safe, lane);
  }
  if (isCertain_) return builder_.CreatePtrAdd(base(), builder_.getInt64(offsetOf(lane)));
  if (isRooted_) return fromRoot(builder_.CreateExtractElement(indices_, lane), 0);
  return builder_.CreateExtractElement(vector(0), lane);
}

}  // namespace heddle::compiler
