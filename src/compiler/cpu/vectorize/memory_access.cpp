#include "compiler/cpu/vectorize/memory_access.h"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/analysis/access_groups.h"
#include "compiler/cpu/analysis/access_pattern.h"
#include "compiler/cpu/analysis/scatter_causes.h"
#include "compiler/cpu/vectorize/addresses.h"
#include "compiler/cpu/vectorize/shuffles.h"
#include "compiler/cpu/vectorize/table_permutes.h"
#include "compiler/support/remarks.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Kind = AccessPattern::Kind;

// Application memory may have any alignment.
constexpr Align kAnyAlignment;

bool needsMask(const PacketWriter& writer, const Addresses& addresses, bool isStore) {
  if (writer.mask.isFull) return false;
  return isStore || !addresses.areAllOwned() || !writer.optimizations.fires("unmasked-loads");
}

// Loads or stores the fields of an access group for one vector of the packet.
class Transfer {
 public:
  // The transfer is a load if `stored` is empty.
  Transfer(PacketWriter& writer, Addresses& addresses, unsigned vectorIndex, Type* element,
           ArrayRef<unsigned> fields, Values stored)
      : writer_(writer),
        builder_(writer.builder),
        addresses_(addresses),
        vectorIndex_(vectorIndex),
        lanes_(writer.layout.lanes),
        element_(element),
        size_(element->getPrimitiveSizeInBits() / 8),
        fields_(fields),
        stored_(std::move(stored)),
        pattern_(findPattern(addresses.shape(), writer.layout, vectorIndex, size_, fields)),
        mask_(needsMask(writer, addresses, isStore()) ? writer.mask.vectors[vectorIndex]
                                                      : nullptr) {}

  // Emits non-temporal stores if the lanes fill whole aligned vectors. The alignment is tested at
  // run time.
  Values stream() {
    const unsigned bytes = std::min(lanes_ * size_, writer_.target.registerBytes());
    if (!leavesNoGap() || !addresses_.isCertain() || bytes < 16) return write();

    Value* address = builder_.CreatePtrToInt(addresses_.base(), builder_.getInt64Ty());
    const auto bypass = [&] {
      const Values vectors = pattern_.kind == Kind::Dense ? stored_ : chunksToStore();
      MDNode* mark =
          MDNode::get(builder_.getContext(), ConstantAsMetadata::get(builder_.getInt32(1)));
      for (auto [index, vector] : enumerate(vectors)) {
        builder_.CreateAlignedStore(vector, at(addresses_.base(), index * lanes_), Align(bytes))
            ->setMetadata(LLVMContext::MD_nontemporal, mark);
      }
      return Values{};
    };
    Value* mayBypass = builder_.CreateIsNull(builder_.CreateAnd(address, bytes - 1));
    // The address of an idle vector may be poison.
    if (mask_) mayBypass = builder_.CreateLogicalAnd(writer_.all(mask_), mayBypass);
    return writer_.choose(mayBypass, bypass, [&] { return write(); });
  }

  // Emits a group that consists of a single load, which may be a table lookup.
  Values loadAlone(LoadInst& original) {
    const std::optional<Table> table =
        pattern_.kind == Kind::Scattered
            ? findTable(original, writer_.shapes, writer_.isHot, writer_.target)
            : std::nullopt;
    if (!table || !writer_.optimizations.fires("table-permutes")) return write();

    remark(builder_.getContext(), builder_.getCurrentDebugLocation(), Finding::Shuffled);
    return {lookUp(writer_, *table, vectorIndex_, element_, [&] { return scattered(); })};
  }

  Values write() {
    const bool needsTest = pattern_.kind != Kind::Scattered && !addresses_.isCertain();
    if (needsTest &&
        !(addresses_.canTestShape() && writer_.optimizations.fires("stride-versioning")))
      pattern_ = {};
    if (const DebugLoc line = builder_.getCurrentDebugLocation())
      remark(builder_.getContext(), line, finding());
    if (pattern_.kind == Kind::Scattered) return scattered();

    Values conditions;
    if (needsTest) conditions.push_back(addresses_.emitShapeTest());
    const bool canMask = writer_.target.hasMaskedAccess(size_) || mayBlend();
    const bool needsAllLanes =
        mask_ && pattern_.kind != Kind::Broadcast && (pattern_.repeats || !canMask);
    if (needsAllLanes) conditions.push_back(writer_.all(mask_));

    const auto regular = [&] { return patterned(needsAllLanes ? nullptr : mask_); };
    if (conditions.empty()) return regular();
    return writer_.choose(builder_.CreateAnd(conditions), regular, [&] { return scattered(); });
  }

 private:
  Finding finding() const {
    if (pattern_.kind == Kind::Scattered) {
      return whyScattered(*addresses_.pointer(), writer_.shapes)
          .value_or(isStore() ? Finding::Scatter : Finding::Gather);
    }
    if (!addresses_.isCertain()) return Finding::Tested;
    return pattern_.kind == Kind::Chunks ? Finding::Shuffled : Finding::Contiguous;
  }

  // Whether every element from the first lane's address up to the last one is accessed exactly
  // once.
  bool leavesNoGap() const {
    if (pattern_.kind == Kind::Dense) return fields_.size() == 1;
    return pattern_.kind == Kind::Chunks && !pattern_.repeats && pattern_.chunks.front() == 0 &&
           pattern_.last + 1 == std::ssize(fields_) * lanes_;
  }

  // Whether the lanes access whole records that lie back to back, in lane order.
  bool holdsRecords() const {
    const auto count = static_cast<std::int64_t>(fields_.size());
    return leavesNoGap() && fields_.back() + 1 == count &&
           all_of(enumerate(pattern_.lanes), [&](const auto& lane) {
             return lane.value() == count * static_cast<std::int64_t>(lane.index());
           });
  }

  bool isStore() const { return !stored_.empty(); }
  bool mayBlend() const {
    return isStore() && addresses_.areAllOwned() && writer_.optimizations.allows("blended-stores");
  }

  Type* vectorOf(unsigned length) const { return FixedVectorType::get(element_, length); }
  Value* at(Value* base, std::int64_t elements) {
    return builder_.CreatePtrAdd(base, builder_.getInt64(elements * size_));
  }
  Value* load(Type* type, Value* pointer) {
    return builder_.CreateAlignedLoad(type, pointer, kAnyAlignment);
  }

  Value* loadVector(Value* pointer, Value* mask) {
    if (mask == nullptr) return load(vectorOf(lanes_), pointer);
    return builder_.CreateMaskedLoad(vectorOf(lanes_), pointer, kAnyAlignment, mask,
                                     Constant::getNullValue(vectorOf(lanes_)));
  }

  void storeVector(Value* vector, Value* pointer, Value* mask) {
    if (mask == nullptr) {
      builder_.CreateAlignedStore(vector, pointer, kAnyAlignment);
    } else if (!writer_.target.hasMaskedAccess(size_) && mayBlend()) {
      writer_.optimizations.fires("blended-stores");
      Value* old = load(vector->getType(), pointer);
      builder_.CreateAlignedStore(writer_.blend(mask, vector, old), pointer, kAnyAlignment);
    } else {
      builder_.CreateMaskedStore(vector, pointer, kAnyAlignment, mask);
    }
  }

  Values patterned(Value* mask) {
    Value* base = addresses_.base();
    if (pattern_.kind == Kind::Chunks) {
      return isStore() ? storeChunks(base, mask) : loadChunks(base, mask);
    }
    if (pattern_.kind == Kind::Broadcast && mask_) base = writer_.safePointer(base, vectorIndex_);

    Values loaded;
    for (auto [index, field] : enumerate(fields_)) {
      Value* pointer = at(base, field);
      if (pattern_.kind == Kind::Dense) {
        if (isStore()) storeVector(stored_[index], pointer, mask);
        if (!isStore()) loaded.push_back(loadVector(pointer, mask));
      } else if (isStore()) {
        builder_.CreateAlignedStore(lastActive(stored_[index]), pointer, kAnyAlignment);
      } else {
        loaded.push_back(builder_.CreateVectorSplat(lanes_, load(element_, pointer)));
      }
    }
    return loaded;
  }

  Value* lastActive(Value* vector) {
    if (Value* same = getSplatValue(vector)) return same;
    if (mask_ == nullptr) return builder_.CreateExtractElement(vector, lanes_ - 1);

    Value* active =
        builder_.CreateOr(builder_.CreateZExt(writer_.bits(mask_), builder_.getInt64Ty()), 1);
    Value* above = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, active, builder_.getTrue());
    return builder_.CreateExtractElement(vector, builder_.CreateXor(above, 63));
  }

  // For each element of a chunk, returns `field index * lanes + lane` for the highest lane that
  // accesses it, or -1 if none does.
  SmallVector<int> wantersOf(std::int64_t chunk) const {
    SmallVector<int> wanters(lanes_, PoisonMaskElem);
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      for (auto [index, field] : enumerate(fields_)) {
        const std::uint64_t place = pattern_.lanes[lane] + field - chunk;
        if (place < lanes_) wanters[place] = static_cast<int>((index * lanes_) + lane);
      }
    }
    return wanters;
  }

  static unsigned wantedLength(ArrayRef<int> wanters) {
    return wanters.rend() - find_if(reverse(wanters), [](int wanter) { return wanter >= 0; });
  }

  Value* chunkMask(ArrayRef<int> wanters, Value* mask) {
    Type* type = writer_.wide(builder_.getInt1Ty());
    SmallVector<int> lanes;
    for (const int wanter : wanters) {
      lanes.push_back(static_cast<int>(wanter < 0 ? lanes_ : wanter % lanes_));
    }
    return builder_.CreateShuffleVector(mask ? mask : ConstantInt::getTrue(type),
                                        ConstantInt::getFalse(type), lanes);
  }

  Value* loadChunk(Value* base, std::int64_t chunk, Value* mask) {
    const SmallVector<int> wanters = wantersOf(chunk);
    if (mask) return loadVector(at(base, chunk), chunkMask(wanters, mask));

    // Round the length up to a power of two, but start earlier rather than read past the last
    // element.
    const std::int64_t span = pattern_.last + 1 - pattern_.chunks.front();
    // But in the host's memory, a whole page between two chunks may be unreadable.
    constexpr std::uint64_t kSmallestPage = 4096;
    const std::uint64_t bytes =
        span * builder_.GetInsertBlock()->getDataLayout().getTypeAllocSize(element_);
    const bool mayHaveHoles = writer_.wideAddressing && bytes > kSmallestPage;
    const unsigned wanted = wantedLength(wanters);
    const std::int64_t length =
        mayHaveHoles ? wanted : std::min<std::int64_t>(PowerOf2Ceil(wanted), span);
    const std::int64_t start = std::min(chunk, pattern_.last + 1 - length);
    return slice(builder_, load(vectorOf(length), at(base, start)), chunk - start, lanes_);
  }

  Values loadChunks(Value* base, Value* mask) {
    Values chunks;
    for (const std::int64_t chunk : pattern_.chunks) {
      chunks.push_back(loadChunk(base, chunk, mask));
    }
    const Values fields = pattern_.isInterleaved ? deinterleave(builder_, chunks) : Values{};

    Values loaded;
    for (const unsigned field : fields_) {
      SmallVector<int> indices;
      for (const std::int64_t lane : pattern_.lanes) {
        const auto chunk = std::prev(upper_bound(pattern_.chunks, lane + field));
        indices.push_back(((chunk - pattern_.chunks.begin()) * lanes_) + lane + field - *chunk);
      }
      loaded.push_back(pattern_.isInterleaved ? fields[field] : pick(builder_, chunks, indices));
    }
    if (holdsRecords()) writer_.records.noteLoad(loaded, chunks);
    return loaded;
  }

  Values chunksToStore() {
    if (holdsRecords()) {
      Values packed = writer_.records.computePacked(builder_, stored_);
      if (!packed.empty() && writer_.optimizations.fires("packed-records")) return packed;
    }
    if (pattern_.isInterleaved && leavesNoGap()) return interleave(builder_, stored_);

    Values vectors;
    for (const std::int64_t chunk : pattern_.chunks) {
      vectors.push_back(pick(builder_, stored_, wantersOf(chunk)));
    }
    return vectors;
  }

  Values storeChunks(Value* base, Value* mask) {
    const Values vectors = chunksToStore();
    for (auto [vector, chunk] : zip_equal(vectors, pattern_.chunks)) {
      const SmallVector<int> wanters = wantersOf(chunk);
      const unsigned length = wantedLength(wanters);
      if (mask || is_contained(ArrayRef(wanters).take_front(length), PoisonMaskElem)) {
        storeVector(vector, at(base, chunk), chunkMask(wanters, mask));
      } else {
        storeVector(slice(builder_, vector, 0, length), at(base, chunk), nullptr);
      }
    }
    return {};
  }

  // Emits gathers and scatters, or one access per lane. A row is a run of adjacent fields, which
  // each lane loads or stores as one short vector.
  Values scattered() {
    const unsigned longestRow = std::min(size_ == 8 ? 2U : 4U, lanes_);
    Values loaded;
    for (unsigned first = 0, count = 1; first < fields_.size(); first += count) {
      for (count = 1; count < longestRow && first + count < fields_.size(); ++count) {
        if (fields_[first + count] != fields_[first] + count) break;
      }

      const Target& target = writer_.target;
      Value* mask = mask_ ? mask_ : ConstantInt::getTrue(writer_.wide(builder_.getInt1Ty()));
      const std::int64_t offset = std::int64_t{fields_[first]} * size_;
      if (isStore() && count == 1 && target.hasScatter(size_)) {
        builder_.CreateMaskedScatter(stored_[first], addresses_.vector(offset), kAnyAlignment,
                                     mask);
      } else if (isStore()) {
        storeRows(fields_[first], ArrayRef(stored_).slice(first, count));
      } else if (count == 1 && target.hasGather(size_)) {
        loaded.push_back(builder_.CreateMaskedGather(vectorOf(lanes_), addresses_.vector(offset),
                                                     kAnyAlignment, mask,
                                                     Constant::getNullValue(vectorOf(lanes_))));
      } else if (count == 1 && size_ == 1 && mask_ && target.hasGather(4) &&
                 writer_.optimizations.fires("byte-gathers")) {
        loaded.push_back(gatherBytes(addresses_.vector(offset)));
      } else {
        append_range(loaded, loadRows(fields_[first], count));
      }
    }
    return loaded;
  }

  // Takes each byte from the aligned word around it, which lies in the same page.
  Value* gatherBytes(Value* pointers) {
    Type* longs = writer_.wide(builder_.getInt64Ty());
    Type* words = writer_.wide(builder_.getInt32Ty());
    Value* addresses = builder_.CreatePtrToInt(pointers, longs);
    Value* aligned = builder_.CreateIntToPtr(builder_.CreateAnd(addresses, ~std::uint64_t{3}),
                                             pointers->getType());
    Value* loaded = builder_.CreateMaskedGather(words, aligned, kAnyAlignment, mask_,
                                                Constant::getNullValue(words));
    Value* places = builder_.CreateAnd(builder_.CreateTrunc(addresses, words), 3);
    return builder_.CreateTrunc(
        builder_.CreateLShr(loaded, builder_.CreateShl(builder_.CreateFreeze(places), 3)),
        vectorOf(lanes_));
  }

  Value* laneAddress(unsigned lane, unsigned field) {
    while (laneAddresses_.size() <= lane) {
      laneAddresses_.push_back(addresses_.ofLane(laneAddresses_.size(), mask_ != nullptr));
    }
    return at(laneAddresses_[lane], field);
  }

  Values loadRows(unsigned field, unsigned count) {
    if (count == 1) {
      Value* vector = PoisonValue::get(vectorOf(lanes_));
      for (unsigned lane = 0; lane < lanes_; ++lane) {
        vector =
            builder_.CreateInsertElement(vector, load(element_, laneAddress(lane, field)), lane);
      }
      return {vector};
    }

    const unsigned padded = PowerOf2Ceil(count);
    Values vectors;
    Values rows;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      rows.push_back(slice(builder_, load(vectorOf(count), laneAddress(lane, field)), 0, padded));
      if (rows.size() * padded < lanes_) continue;
      vectors.push_back(rows.size() == 1 ? rows.front() : concatenateVectors(builder_, rows));
      rows.clear();
    }
    vectors = deinterleave(builder_, vectors);
    vectors.truncate(count);
    return vectors;
  }

  void storeRows(unsigned field, ArrayRef<Value*> values) {
    const unsigned padded = PowerOf2Ceil(values.size());
    Values vectors(values);
    vectors.resize(padded, PoisonValue::get(vectorOf(lanes_)));
    vectors = interleave(builder_, vectors);

    for (unsigned lane = 0; lane < lanes_; ++lane) {
      Value* vector = vectors[lane * padded / lanes_];
      Value* row = padded == 1 ? builder_.CreateExtractElement(vector, lane)
                               : slice(builder_, vector, lane * padded % lanes_, values.size());
      builder_.CreateAlignedStore(row, laneAddress(lane, field), kAnyAlignment);
    }
  }

  PacketWriter& writer_;
  IRBuilder<>& builder_;
  Addresses& addresses_;
  unsigned vectorIndex_;
  unsigned lanes_;
  Type* element_;
  unsigned size_;
  ArrayRef<unsigned> fields_;
  Values stored_;
  AccessPattern pattern_;
  Value* mask_;  // It is null if the access needs no mask.
  Values laneAddresses_;
};

// Accesses a small record, such as a uchar4 or ushort2, as one integer, and packs or unpacks it
// with shifts.
Values transferPacked(PacketWriter& writer, Addresses& addresses, unsigned vectorIndex,
                      Type* element, unsigned count, const Values& stored) {
  IRBuilder<>& builder = writer.builder;
  const unsigned bits = element->getIntegerBitWidth();
  Type* packed = builder.getIntNTy(bits * count);

  Values whole;
  for (auto [index, field] : enumerate(stored)) {
    Value* piece = builder.CreateZExt(builder.CreateFreeze(field), writer.wide(packed));
    piece = builder.CreateShl(piece, index * bits);
    whole = {whole.empty() ? piece : builder.CreateOr(whole.front(), piece)};
  }
  constexpr std::array kOnlyField{0U};
  whole = Transfer(writer, addresses, vectorIndex, packed, kOnlyField, whole).write();

  Values loaded;
  for (unsigned index = 0; index < count && stored.empty(); ++index) {
    Value* piece = builder.CreateLShr(whole.front(), index * bits);
    loaded.push_back(builder.CreateTrunc(piece, writer.wide(element)));
  }
  return loaded;
}

Values transfer(PacketWriter& writer, const AccessGroup& group, unsigned vectorIndex, Type* element,
                ArrayRef<unsigned> fields, const Values& stored) {
  Addresses addresses(writer, group.pointer, vectorIndex, group.lowestOffset());
  const std::size_t bytes = fields.size() * group.elementSize;
  const bool packs = fields.size() > 1 && fields.back() + 1 == fields.size() &&
                     (bytes == 2 || bytes == 4) && addresses.shape().offset(1) % bytes == 0;
  if (packs) return transferPacked(writer, addresses, vectorIndex, element, fields.size(), stored);
  Transfer transfer(writer, addresses, vectorIndex, element, fields, stored);
  auto* load = dyn_cast<LoadInst>(group.members.front().access);
  if (load && fields.size() == 1 && group.members.size() == 1) return transfer.loadAlone(*load);
  return group.place->hasMetadata(LLVMContext::MD_nontemporal) ? transfer.stream()
                                                               : transfer.write();
}

// In a transposition, each lane's elements in successive vectors are adjacent in memory. Returns
// how many vectors can then be accessed as the fields of one record, which is at most a cache line
// long.
unsigned adjacentVectors(PacketWriter& writer, const AccessGroup& group) {
  const auto [lanes, interleaveFactor] = writer.layout;
  const Shape shape = writer.shapes.of(group.pointer);
  const bool isCertain =
      shape.kind == Shape::Kind::Shared && (shape.isExact() || !writer.wideAddressing);
  if (!isCertain || group.members.size() != 1) return 1;
  if (needsMask(writer, Addresses(writer, group.pointer, 0), isa<StoreInst>(group.place))) return 1;

  const unsigned run =
      std::min(interleaveFactor, static_cast<unsigned>(kCacheLineBytes) / group.elementSize);
  for (unsigned slot = 0; slot < lanes * interleaveFactor; ++slot) {
    const unsigned step = slot / lanes % run;
    if (shape.offset(slot) != shape.offset(slot - (step * lanes)) + (step * group.elementSize))
      return 1;
  }
  const Kind kind = findPattern(shape, writer.layout, 0, group.elementSize, std::array{0U}).kind;
  const bool gains = run > 1 && (kind == Kind::Scattered || kind == Kind::Chunks);
  return gains && writer.optimizations.fires("transposition") ? run : 1;
}

// `stored` and the result hold the fields of each vector of the packet.
SmallVector<Values> transferVectors(PacketWriter& writer, const AccessGroup& group, Type* element,
                                    ArrayRef<Values> stored) {
  const unsigned run = adjacentVectors(writer, group);
  std::vector<unsigned> fields = group.fields();
  append_range(fields, seq(1U, run));

  SmallVector<Values> loaded;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; vectorIndex += run) {
    Values joined;
    for (const Values& each : stored.slice(vectorIndex, run)) {
      append_range(joined, each);
    }
    const Values results = transfer(writer, group, vectorIndex, element, fields, joined);
    const std::size_t each = results.size() / run;
    for (unsigned step = 0; step < run; ++step) {
      loaded.emplace_back(ArrayRef(results).slice(step * each, each));
    }
  }
  return loaded;
}

}  // namespace

void writeAccess(PacketWriter& writer, const AccessGroup& group) {
  if (group.members.size() > 1) writer.optimizations.fires("access-grouping");
  IRBuilder<>& builder = writer.builder;
  Type* element = getLoadStoreType(group.place);
  if (!element->isFloatTy() && !element->isDoubleTy())
    element = builder.getIntNTy(group.elementSize * 8);

  const std::vector<unsigned> fields = group.fields();
  const auto indexOf = [&, lowest = group.lowestOffset()](const AccessGroup::Member& member) {
    return lower_bound(fields, (member.offset - lowest) / group.elementSize) - fields.begin();
  };
  const auto convert = [&](Value* vector, Type* type) {
    if (vector->getType() == writer.wide(type)) return vector;
    Type* integers = writer.wide(builder.getIntNTy(group.elementSize * 8));
    return builder.CreateBitOrPointerCast(builder.CreateBitOrPointerCast(vector, integers),
                                          writer.wide(type));
  };
  // The fences keep LLVM from moving or merging the plain accesses that replace a volatile one.
  const auto keepOrder = [&] {
    if (!group.place->isVolatile()) return;
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  };

  SmallVector<Values> stored(writer.layout.interleaveFactor,
                             Values(isa<StoreInst>(group.place) ? fields.size() : 0));
  for (auto [vectorIndex, values] : enumerate(stored)) {
    for (const AccessGroup::Member& member : group.members) {
      if (auto* store = dyn_cast<StoreInst>(member.access)) {
        values[indexOf(member)] =
            convert(writer.vector(store->getValueOperand(), vectorIndex), element);
      }
    }
  }
  keepOrder();
  const SmallVector<Values> loaded = transferVectors(writer, group, element, stored);
  keepOrder();

  if (isa<StoreInst>(group.place)) return;
  for (const AccessGroup::Member& member : group.members) {
    Widened result;
    for (const Values& values : loaded) {
      result.vectors.push_back(convert(values[indexOf(member)], member.access->getType()));
    }
    writer.define(member.access, std::move(result));
  }
}

}  // namespace heddle::compiler
