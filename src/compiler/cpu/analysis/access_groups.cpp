#include "compiler/cpu/analysis/access_groups.h"

#include <llvm/IR/Instructions.h>

#include "compiler/cpu/analysis/access_pattern.h"
#include "compiler/cpu/analysis/aliasing.h"
#include "compiler/cpu/analysis/linear_address.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/support/budgets.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

struct Access {
  Instruction* instruction;
  LinearAddress address;
  std::int64_t size;

  bool isStore() const { return isa<StoreInst>(instruction); }
  bool isNextTo(const Access& other) const {
    return address.root == other.address.root && address.terms == other.address.terms;
  }
};

// Whether two accesses of one work-item may touch the same byte.
bool mayOverlap(const Access& a, const Access& b) {
  if (a.isNextTo(b)) {
    // With narrow addressing, only the low 32 bits of the constants are right.
    const std::int64_t distance = SignExtend64<32>(b.address.constant - a.address.constant);
    return distance < a.size && -distance < b.size;
  }

  return mayAlias(a.address.root, b.address.root);
}

// A group of this block that a later access may still join, or must not move past.
struct RecentGroup {
  AccessGroup* group;
  SmallVector<Access, 1> accesses;
  bool isOpen;

  bool overlaps(const Access& access) const {
    return any_of(accesses, [&](const Access& member) { return mayOverlap(member, access); });
  }
};

class BlockGrouper {
 public:
  BlockGrouper(std::deque<AccessGroup>& groups, const ShapeAnalysis& shapes, const WorkItem& facts)
      : groups_(groups),
        shapes_(shapes),
        wideAddressing_(facts.wideAddressing),
        mayJoin_(facts.optimizations->allows("access-grouping")) {}

  const AccessGroup* visit(Instruction& instruction) {
    // An address that follows a test of boundary versioning may be out of bounds until the test has
    // passed.
    if (primitiveOf(instruction) == Primitive::Expect) recent_.clear();
    if (!instruction.mayReadOrWriteMemory()) return nullptr;
    if (!isa<LoadInst, StoreInst>(instruction)) {
      recent_.clear();
      return nullptr;
    }

    Value* pointer = getLoadStorePointerOperand(&instruction);
    const TypeSize size =
        instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction));
    const Access access{&instruction, canonicalAddress(pointer, !wideAddressing_),
                        static_cast<std::int64_t>(size)};
    // A store cannot be put off past what touches its memory.
    for (RecentGroup& recent : recent_) {
      if (recent.accesses.front().isStore() && recent.overlaps(access)) recent.isOpen = false;
    }

    const bool isOrdered = instruction.isVolatile();
    const bool fits = fitsVector(instruction);
    if (isOrdered || !fits || recent_.size() == kMaxOpenAccessGroups) recent_.clear();
    if (!fits || shapes_.of(&instruction).isExact()) return nullptr;

    for (RecentGroup& recent : reverse(recent_)) {
      if (canJoin(recent, access)) return join(recent, access);
    }

    groups_.push_back({pointer, static_cast<unsigned>(size), {{&instruction, 0}}, &instruction});
    if (!isOrdered && mayJoin_)
      recent_.push_back({&groups_.back(), {access}, gainsFromCompany(access)});
    return &groups_.back();
  }

 private:
  static bool fitsVector(Instruction& access) {
    // No vector access is promised to be atomic, even by element.
    if (access.isAtomic()) return false;

    const Type* type = getLoadStoreType(&access);
    if (type->isIntegerTy()) return is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
    return type->isPointerTy() || type->isHalfTy() || type->isFloatTy() || type->isDoubleTy();
  }

  bool gainsFromCompany(const Access& access) const {
    const Shape shape = shapes_.of(getLoadStorePointerOperand(access.instruction));
    const auto kind = findPattern(shape, shapes_.layout(), 0, access.size, std::array{0U}).kind;
    const bool isCheap =
        kind == AccessPattern::Kind::Dense || kind == AccessPattern::Kind::Broadcast;
    // Loads of an uncertain shape share one test of it.
    return !isCheap || (!shape.isAffine() && !access.isStore());
  }

  bool canJoin(const RecentGroup& recent, const Access& access) const {
    const Access& first = recent.accesses.front();
    if (!recent.isOpen || first.isStore() != access.isStore()) return false;
    if (first.size != access.size || !first.isNextTo(access)) return false;
    for (const Access& member : recent.accesses) {
      const std::int64_t distance = std::abs(member.address.constant - access.address.constant);
      if (distance % access.size != 0 || distance >= std::int64_t{kSinkSize}) return false;
    }

    // A load cannot be brought forward past a store to its memory.
    return access.isStore() || none_of(recent_, [&](const RecentGroup& other) {
             return other.accesses.front().isStore() &&
                    first.instruction->comesBefore(other.group->place) && other.overlaps(access);
           });
  }

  static const AccessGroup* join(RecentGroup& recent, const Access& access) {
    const std::int64_t offset = access.address.constant - recent.accesses.front().address.constant;
    recent.accesses.push_back(access);
    recent.group->members.push_back({access.instruction, offset});
    if (access.isStore()) recent.group->place = access.instruction;
    return recent.group;
  }

  std::deque<AccessGroup>& groups_;
  const ShapeAnalysis& shapes_;
  bool wideAddressing_;
  bool mayJoin_;
  std::vector<RecentGroup> recent_;
};

}  // namespace

std::int64_t AccessGroup::lowestOffset() const {
  return std::ranges::min(members, {}, &Member::offset).offset;
}

std::vector<unsigned> AccessGroup::fields() const {
  std::set<unsigned> fields;
  const std::int64_t lowest = lowestOffset();
  for (const Member& member : members) {
    fields.insert((member.offset - lowest) / elementSize);
  }
  return {fields.begin(), fields.end()};
}

AccessGroups::AccessGroups(Function& item, const ShapeAnalysis& shapes, const WorkItem& facts) {
  for (BasicBlock& block : item) {
    BlockGrouper grouper(groups_, shapes, facts);
    for (Instruction& instruction : block) {
      if (const AccessGroup* group = grouper.visit(instruction)) groupOf_[&instruction] = group;
    }
  }
}

}  // namespace heddle::compiler
