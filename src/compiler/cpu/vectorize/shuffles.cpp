#include "compiler/cpu/vectorize/shuffles.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::compiler {

using namespace llvm;

namespace {

int lengthOf(const Value* vector) {
  return static_cast<int>(cast<FixedVectorType>(vector->getType())->getNumElements());
}

}  // namespace

Value* pick(IRBuilder<>& builder, ArrayRef<Value*> sources, ArrayRef<int> indices) {
  const int length = lengthOf(sources.front());
  Value* result = nullptr;
  // For each element that has been picked so far, this holds its index in `result`.
  SmallVector<int> places(indices.size(), PoisonMaskElem);

  for (auto [number, source] : enumerate(sources)) {
    const int first = static_cast<int>(number) * length;
    bool isUsed = false;
    for (auto [place, index] : zip_equal(places, indices)) {
      if (index < first || index >= first + length) continue;
      place = index - first + (result ? length : 0);
      isUsed = true;
    }
    if (!isUsed) continue;
    if (result == nullptr) {
      result = source;
      continue;
    }

    result = builder.CreateShuffleVector(result, source, places);
    for (auto [position, place] : enumerate(places)) {
      if (place != PoisonMaskElem) place = static_cast<int>(position);
    }
  }
  return builder.CreateShuffleVector(result, places);
}

Value* slice(IRBuilder<>& builder, Value* vector, unsigned first, unsigned length) {
  const unsigned present = std::min(length, lengthOf(vector) - first);
  return builder.CreateShuffleVector(vector,
                                     createSequentialMask(first, present, length - present));
}

Values deinterleave(IRBuilder<>& builder, Values vectors) {
  const unsigned length = lengthOf(vectors.front());
  for (std::size_t round = 1; round < vectors.size(); round *= 2) {
    Values next;
    for (const unsigned parity : {0, 1}) {
      for (std::size_t pair = 0; pair < vectors.size(); pair += 2) {
        next.push_back(builder.CreateShuffleVector(vectors[pair], vectors[pair + 1],
                                                   createStrideMask(parity, 2, length)));
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

Values interleave(IRBuilder<>& builder, Values vectors) {
  const unsigned length = lengthOf(vectors.front());
  const SmallVector<int> zipped = createInterleaveMask(length, 2);
  const std::size_t half = vectors.size() / 2;
  for (std::size_t round = 1; round < vectors.size(); round *= 2) {
    Values next;
    for (std::size_t index = 0; index < half; ++index) {
      for (const unsigned start : {0U, length}) {
        next.push_back(builder.CreateShuffleVector(vectors[index], vectors[half + index],
                                                   ArrayRef(zipped).slice(start, length)));
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

}  // namespace heddle::compiler
