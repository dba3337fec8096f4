#include "compiler/cpu/workgroup/barriers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/workgroup/lockstep.h"
#include "compiler/cpu/workgroup/saved_values.h"
#include "compiler/support/budgets.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/primitives.h"
#include "compiler/support/remarks.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Blocks = SmallSetVector<BasicBlock*, 16>;
using Instructions = SmallSetVector<Instruction*, 16>;
using Points = std::vector<std::uint32_t>;

// Describes how a value that is live across a barrier gets to the other side.
struct Crossing {
  enum class Way : std::uint8_t { Saved, Shared, Recomputed };

  Way way = Way::Saved;
  // A saved value's offset in packet memory, or a shared value's index.
  std::uint64_t place = 0;
  // The value is demoted to this variable, which each region promotes to a register again.
  AllocaInst* variable = nullptr;
};

// The split points of a packet's function, and the values that are live at them.
struct Cuts {
  // For each point, the block that resumes from it and the values that are live there.
  std::vector<BasicBlock*> resumes;
  std::vector<Instructions> needs;
  DenseMap<const BasicBlock*, std::uint32_t> points;
  DenseSet<std::uint32_t> seams;
  MapVector<Instruction*, Crossing> crossings;
  // For each recomputed value, a detached clone that keeps the operands from before demotion.
  DenseMap<const Value*, Instruction*> recipes;
};

// Lists the yields first, so that they get the lowest point numbers.
SmallVector<Instruction*> barriersOf(Function& packet) {
  SmallVector<Instruction*> barriers = callsTo(Primitive::Yield, packet);
  append_range(barriers, callsTo(Primitive::Barrier, packet));
  return barriers;
}

// A seam is an extra barrier at a join. It ends the paths that bypass the barriers before it, which
// limits the code that regions duplicate.
Instructions addSeams(Function& packet, const Lockstep& lockstep) {
  const SmallVector<Instruction*> barriers = barriersOf(packet);
  Instructions seams;
  // A work-group function relies on each packet running through it without interruption.
  if (barriers.size() < kMaxRegions || !packet.getArg(kScratch)->use_empty()) return seams;

  std::size_t sinceSeam = 0;
  for (BasicBlock& block : packet) {
    if (sinceSeam >= kBarriersBetweenSeams && lockstep.joins.contains(&block)) {
      seams.insert(CallInst::Create(cast<CallInst>(barriers.front())->getCalledFunction(), "",
                                    block.getFirstInsertionPt()));
      sinceSeam = 0;
    }
    sinceSeam += count_if(block, [](const Value& value) { return suspends(primitiveOf(value)); });
  }
  return seams;
}

class CutFinder {
 public:
  CutFinder(Function& packet, Lockstep lockstep, Optimizations& optimizations)
      : packet_(packet),
        optimizations_(optimizations),
        seams_(addSeams(packet, lockstep)),
        shared_(std::move(lockstep.shared)) {}

  Cuts find(std::uint64_t& packetMemorySize, std::vector<Type*>& sharedTypes) {
    const SmallVector<Instruction*> barriers = barriersOf(packet_);
    // Splitting in reverse order keeps the tail that each split has to move short.
    for (Instruction* barrier : reverse(barriers)) {
      barrier->getParent()->splitBasicBlock(barrier, "resume");
    }
    cuts_.resumes.push_back(&packet_.front());
    for (Instruction* barrier : barriers) {
      BasicBlock* resume = barrier->getParent();
      if (seams_.contains(barrier)) cuts_.seams.insert(cuts_.resumes.size());
      barrier->eraseFromParent();
      cuts_.points[resume] = cuts_.resumes.size();
      cuts_.resumes.push_back(resume);
    }
    cuts_.needs.resize(cuts_.resumes.size());
    for (Instruction& instruction : instructions(packet_)) {
      findBarriersCrossed(instruction);
    }

    const auto places = placeSavedValues(savedValues(), packetMemorySize, optimizations_);
    for (auto& [value, crossing] : cuts_.crossings) {
      if (crossing.way == Crossing::Way::Shared) {
        crossing.place = sharedTypes.size();
        sharedTypes.push_back(value->getType());
      } else if (crossing.way == Crossing::Way::Saved) {
        remarkKept(*value);
        crossing.place = places.at(value);
      }
    }
    demote();
    return std::move(cuts_);
  }

 private:
  SavedValues savedValues() const {
    SavedValues values;
    for (const auto& [point, needs] : enumerate(cuts_.needs)) {
      for (Instruction* value : needs) {
        if (cuts_.crossings.lookup(value).way != Crossing::Way::Saved) continue;
        values.try_emplace(value, cuts_.needs.size()).first->second.set(point);
      }
    }
    return values;
  }

  void findBarriersCrossed(Instruction& value) {
    Blocks live;
    for (const Use& use : value.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const auto* phi = dyn_cast<PHINode>(user);
      BasicBlock* block = phi ? phi->getIncomingBlock(use) : user->getParent();
      if (block != value.getParent()) live.insert(block);
    }
    for (std::size_t next = 0; next < live.size(); ++next) {
      if (const std::uint32_t point = cuts_.points.lookup(live[next])) need(point, value);
      for (BasicBlock* before : predecessors(live[next])) {
        if (before != value.getParent()) live.insert(before);
      }
    }
  }

  void need(std::uint32_t point, Instruction& value) {
    if (cuts_.needs[point].contains(&value)) return;

    Crossing::Way way = shared_.contains(&value) ? Crossing::Way::Shared : Crossing::Way::Saved;
    if (effortToRecompute(value) <= kMaxRematerializedDepth &&
        optimizations_.fires("rematerialization")) {
      way = Crossing::Way::Recomputed;
      for (Value* operand : value.operand_values()) {
        if (auto* instruction = dyn_cast<Instruction>(operand)) need(point, *instruction);
      }
    }
    cuts_.crossings[&value].way = way;
    // A recomputed value must follow its operands, since values are restored in this order.
    cuts_.needs[point].insert(&value);
  }

  // Returns the length of the longest dependence chain from parameters and shared values to
  // `value`. It exceeds kMaxRematerializedDepth if an instruction on the way is not cheap.
  unsigned effortToRecompute(const Instruction& value) {
    if (const auto known = efforts_.find(&value); known != efforts_.end()) return known->second;

    unsigned effort = kMaxRematerializedDepth + 1;
    const bool isCheap = isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst,
                             InsertElementInst, ShuffleVectorInst>(value);
    const bool isSlow = value.isIntDivRem() || value.getOpcode() == Instruction::FDiv;
    if (isCheap && !isSlow) {
      effort = 1;
      for (const Value* operand : value.operand_values()) {
        const auto* instruction = dyn_cast<Instruction>(operand);
        if (instruction == nullptr) continue;
        const unsigned before = effortToRecompute(*instruction);
        if (before <= kMaxRematerializedDepth || !shared_.contains(operand))
          effort = std::max(effort, before + 1);
      }
    }
    return efforts_[&value] = effort;
  }

  void demote() {
    for (auto& [value, crossing] : cuts_.crossings) {
      if (crossing.way != Crossing::Way::Recomputed) continue;
      cuts_.recipes[value] = value->clone();
    }
    const auto isRecipe = [](const Use& use) {
      return cast<Instruction>(use.getUser())->getParent() == nullptr;
    };

    for (auto& [value, crossing] : cuts_.crossings) {
      crossing.variable = new AllocaInst(value->getType(), 0, "", packet_.front().begin());
      for (Use& use : make_early_inc_range(value->uses())) {
        if (isRecipe(use)) continue;
        auto* user = cast<Instruction>(use.getUser());
        const auto* phi = dyn_cast<PHINode>(user);
        Instruction* place = phi ? phi->getIncomingBlock(use)->getTerminator() : user;
        use.set(new LoadInst(value->getType(), crossing.variable, "", place->getIterator()));
      }
      new StoreInst(value, crossing.variable, *value->getInsertionPointAfterDef());
    }
  }

  Function& packet_;
  Optimizations& optimizations_;
  Instructions seams_;
  DenseSet<const Value*> shared_;
  DenseMap<const Value*, unsigned> efforts_;
  Cuts cuts_;
};

// Returns the blocks that can run between one of `entries` and the next barrier.
Blocks blocksOf(const Cuts& cuts, ArrayRef<std::uint32_t> entries) {
  Blocks blocks;
  for (const std::uint32_t point : entries) {
    blocks.insert(cuts.resumes[point]);
  }
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    for (BasicBlock* successor : successors(blocks[next])) {
      if (!cuts.points.contains(successor)) blocks.insert(successor);
    }
  }
  return blocks;
}

// Groups the points into regions. One region per point gives the fastest code. But where barriers
// can be bypassed, each region duplicates all the code that follows it. Then one region serves all
// points up to a seam or, failing that, all points of the kernel. Yields always share one region,
// so that none of them can starve another.
std::vector<Points> chooseEntries(const Cuts& cuts, const Function& packet, std::uint32_t yields) {
  const auto divide = [&](function_ref<bool(std::uint32_t)> startsRegion) {
    std::vector<Points> regions;
    for (const std::uint32_t point : seq<std::uint32_t>(cuts.resumes.size())) {
      if (point == 0 || startsRegion(point)) regions.emplace_back();
      regions.back().push_back(point);
    }
    return regions;
  };
  const auto repeatLittle = [&](const std::vector<Points>& regions) {
    std::int64_t budget = (3 * std::int64_t{packet.getInstructionCount()}) + 1000;
    return all_of(regions, [&](const Points& entries) {
      for (const BasicBlock* block : blocksOf(cuts, entries)) {
        budget -= std::ssize(*block);
      }
      return budget >= 0;
    });
  };

  auto regions = divide([&](std::uint32_t point) { return point == 1 || point > yields; });
  if (regions.size() <= kMaxRegions && repeatLittle(regions)) return regions;
  // Straight-line code has no joins for seams and needs none, so it is divided by count alone.
  std::uint32_t start = yields;
  regions = divide([&](std::uint32_t point) {
    const bool starts = cuts.seams.contains(point) || point > start + (2 * kBarriersBetweenSeams);
    if (starts) start = point;
    return starts;
  });
  if (repeatLittle(regions)) return regions;
  return divide([](std::uint32_t) { return false; });
}

class RegionWriter {
 public:
  RegionWriter(Function& packet, const Cuts& cuts, Points entries)
      : packet_(packet),
        cuts_(cuts),
        blocks_(blocksOf(cuts, entries)),
        builder_(packet.getContext()) {
    region_.entries = std::move(entries);
  }

  Region write() {
    declare();
    BasicBlock* dispatch = newBlock();
    builder_.SetInsertPoint(dispatch);
    std::vector<AllocaInst*> variables;
    for (const auto& [value, crossing] : cuts_.crossings) {
      if (!touched_.contains(value)) continue;
      variables.push_back(builder_.CreateAlloca(value->getType()));
      copies_[crossing.variable] = variables.back();
    }

    const SmallVector<BasicBlock*> copies = copyBlocks();
    builder_.SetInsertPoint(dispatch);
    SwitchInst* choice =
        builder_.CreateSwitch(region_.function->getArg(packet_.arg_size()), dispatch);
    for (const std::uint32_t point : region_.entries) {
      BasicBlock* entry = writeEntry(point);
      if (point == region_.entries.front()) {
        choice->setDefaultDest(entry);
      } else {
        choice->addCase(builder_.getInt32(point), entry);
      }
    }
    for (auto [original, copy] : zip_equal(blocks_, copies)) {
      if (const std::optional<std::uint32_t> point = exitOf(*original)) writeExit(*copy, *point);
    }

    DominatorTree dominators(*region_.function);
    PromoteMemToReg(variables, dominators);
    return region_;
  }

 private:
  BasicBlock* newBlock() { return BasicBlock::Create(packet_.getContext(), "", region_.function); }
  const Crossing& crossingOf(Instruction* value) const {
    return cuts_.crossings.find(value)->second;
  }
  Value* variableOf(Instruction* value) { return copies_[crossingOf(value).variable]; }
  bool isDefinedHere(Instruction* value) const { return blocks_.contains(value->getParent()); }

  std::optional<std::uint32_t> exitOf(const BasicBlock& block) const {
    if (isa<ReturnInst>(block.getTerminator())) return kEndPoint;
    const auto point = cuts_.points.find(block.getSingleSuccessor());
    if (point == cuts_.points.end()) return std::nullopt;
    return point->second;
  }

  void declare() {
    const auto isShared = [&](Instruction* value) {
      return crossingOf(value).way == Crossing::Way::Shared;
    };
    for (const std::uint32_t point : region_.entries) {
      touched_.insert_range(cuts_.needs[point]);
      reads_.insert_range(make_filter_range(cuts_.needs[point], isShared));
    }
    for (BasicBlock* block : blocks_) {
      for (Instruction& value : *block) {
        if (cuts_.crossings.contains(&value)) touched_.insert(&value);
      }
      const std::optional<std::uint32_t> point = exitOf(*block);
      if (point) region_.exits.push_back(*point);
      if (!point || *point == kEndPoint) continue;
      for (Instruction* value : make_filter_range(cuts_.needs[*point], isShared)) {
        if (isDefinedHere(value)) writes_.insert(value);
      }
    }

    SmallVector<Type*> parameters(packet_.getFunctionType()->params());
    parameters.push_back(builder_.getInt32Ty());
    for (Instruction* value : reads_) {
      parameters.push_back(value->getType());
      region_.reads.push_back(crossingOf(value).place);
    }
    SmallVector<Type*> results{builder_.getInt32Ty()};
    for (Instruction* value : writes_) {
      results.push_back(value->getType());
      region_.writes.push_back(crossingOf(value).place);
    }

    auto* type =
        FunctionType::get(StructType::get(packet_.getContext(), results), parameters, false);
    region_.function = Function::Create(type, GlobalValue::InternalLinkage, 0,
                                        packet_.getName() + ".region", packet_.getParent());
    for (Argument& parameter : packet_.args()) {
      copies_[&parameter] = region_.function->getArg(parameter.getArgNo());
    }
  }

  SmallVector<BasicBlock*> copyBlocks() {
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : blocks_) {
      ValueToValueMapTy inBlock;
      copies.push_back(CloneBasicBlock(block, inBlock, "", region_.function));
      copies_[block] = copies.back();
      for (Instruction& original : *block) {
        auto* copy = cast<Instruction>(inBlock[&original]);
        if (isa<AllocaInst>(original)) {
          copy->eraseFromParent();
        } else {
          copies_[&original] = copy;
        }
      }
      for (PHINode& phi : copies.back()->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !blocks_.contains(phi.getIncomingBlock(index)); }, false);
      }
    }
    remapInstructionsInBlocks(copies, copies_);
    return copies;
  }

  Value* savedAt(const Crossing& crossing) {
    return builder_.CreateConstInBoundsGEP1_64(
        builder_.getInt8Ty(), region_.function->getArg(kPacketMemory), crossing.place);
  }

  BasicBlock* writeEntry(std::uint32_t point) {
    BasicBlock* entry = newBlock();
    builder_.SetInsertPoint(entry);
    DenseMap<const Value*, Value*> restored;
    for (Instruction* value : cuts_.needs[point]) {
      const Crossing& crossing = crossingOf(value);
      Value* result = nullptr;
      if (crossing.way == Crossing::Way::Saved) {
        result = builder_.CreateAlignedLoad(value->getType(), savedAt(crossing), Align());
      } else if (crossing.way == Crossing::Way::Shared) {
        result = region_.function->getArg(packet_.arg_size() + 1 +
                                          (find(reads_, value) - reads_.begin()));
      } else {
        Instruction* copy = builder_.Insert(cuts_.recipes.lookup(value)->clone());
        for (Use& operand : copy->operands()) {
          if (isa<Instruction>(operand))
            operand.set(restored.lookup(operand));
          else if (isa<Argument>(operand))
            operand.set(copies_[operand]);
        }
        result = copy;
      }
      restored[value] = result;
      builder_.CreateStore(result, variableOf(value));
    }
    builder_.CreateBr(cast<BasicBlock>(copies_[cuts_.resumes[point]]));
    return entry;
  }

  void writeExit(BasicBlock& block, std::uint32_t point) {
    block.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&block);
    Value* result = PoisonValue::get(region_.function->getReturnType());
    result = builder_.CreateInsertValue(result, builder_.getInt32(point), 0);

    for (Instruction* value :
         point == kEndPoint ? ArrayRef<Instruction*>() : cuts_.needs[point].getArrayRef()) {
      const Crossing& crossing = crossingOf(value);
      if (!isDefinedHere(value) || crossing.way == Crossing::Way::Recomputed) continue;

      Value* current = builder_.CreateLoad(value->getType(), variableOf(value));
      if (crossing.way == Crossing::Way::Saved) {
        builder_.CreateAlignedStore(current, savedAt(crossing), Align());
      } else {
        result = builder_.CreateInsertValue(result, current,
                                            1 + (find(writes_, value) - writes_.begin()));
      }
    }
    builder_.CreateRet(result);
  }

  Function& packet_;
  const Cuts& cuts_;
  Blocks blocks_;
  IRBuilder<> builder_;
  Region region_;
  Instructions touched_;
  Instructions reads_;
  Instructions writes_;
  ValueToValueMapTy copies_;
};

}  // namespace

Regions splitAtBarriers(Function& packet, std::uint64_t& packetMemorySize, Optimizer& optimizer,
                        Optimizations& optimizations) {
  normalizeControlFlow(packet, optimizer);
  const std::uint32_t yields = callsTo(Primitive::Yield, packet).size();
  std::optional<Lockstep> lockstep;
  optimizations.run("lockstep", [&] {
    if (yields == 0) lockstep = findLockstep(packet);
    return lockstep.has_value();
  });

  Regions result{.inLockstep = lockstep.has_value(), .yields = yields};
  const Cuts cuts = CutFinder(packet, lockstep.value_or(Lockstep()), optimizations)
                        .find(packetMemorySize, result.sharedTypes);
  for (Points& entries : chooseEntries(cuts, packet, yields)) {
    result.regions.push_back(RegionWriter(packet, cuts, std::move(entries)).write());
    showStage("regions", *result.regions.back().function);
  }
  for (const auto& [value, recipe] : cuts.recipes) {
    recipe->deleteValue();
  }
  return result;
}

void removeBarriers(Function& packet) {
  for (Instruction* barrier : barriersOf(packet)) {
    barrier->eraseFromParent();
  }
}

}  // namespace heddle::compiler
