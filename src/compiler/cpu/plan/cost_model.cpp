#include "compiler/cpu/plan/cost_model.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/cpu/analysis/access_groups.h"
#include "compiler/cpu/analysis/access_pattern.h"
#include "compiler/cpu/analysis/lane_streams.h"
#include "compiler/cpu/analysis/lookup_tables.h"
#include "compiler/cpu/plan/critical_path.h"
#include "compiler/cpu/target/target.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Dependence = CostModel::Dependence;
using CodeSection = CostModel::CodeSection;

constexpr Dependence kEveryDimension = 7;

Cost arithmeticCost(const Instruction& instruction, const Tuning& tuning) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1)) ? tuning.divideByConstant : tuning.divide;
  if (instruction.getOpcode() == Instruction::FDiv ||
      (call && call->getIntrinsicID() == Intrinsic::sqrt))
    return tuning.floatDivide;
  if (call && call->getCalledFunction() && isMathPrimitive(*call->getCalledFunction()))
    return call->getType()->isIntOrIntVectorTy() ? tuning.multiply : tuning.mathFunction;
  if (const Function* callee = realCallee(instruction)) {
    const double work = tuning.vectorWork * callee->getInstructionCount();
    return {work, work};
  }
  if (instruction.getOpcode() == Instruction::Mul) return tuning.multiply;
  if (isa<PHINode, FreezeInst, BitCastInst, GetElementPtrInst, BranchInst>(instruction))
    return {0, 0};
  if (isa<SelectInst>(instruction)) return {tuning.vectorWork, 1};
  if (isa<CmpInst>(instruction)) return tuning.compare;
  return {tuning.vectorWork, instruction.getType()->isFloatingPointTy() ? tuning.floatLatency : 1};
}

DenseMap<const Value*, Dependence> findDependences(const Function& item, const ControlFlow& flow,
                                                   const ShapeAnalysis& shapes) {
  DenseMap<const Value*, Dependence> dependences{{item.getArg(kPosition), 1},
                                                 {item.getArg(kPosition + 1), 2},
                                                 {item.getArg(kPosition + 2), 4},
                                                 {item.getArg(kSlot), kEveryDimension}};
  // The second round propagates dependences over back edges.
  for (unsigned round = 0; round < 2; ++round) {
    for (const BasicBlock* block : flow.order()) {
      for (const Instruction& instruction : *block) {
        const bool isOwn = isa<AllocaInst, AtomicRMWInst>(instruction) || realCallee(instruction) ||
                           (isa<PHINode>(instruction) && !shapes.of(&instruction).isAffine());
        Dependence dependence = isOwn ? kEveryDimension : 0;
        for (const Value* operand : instruction.operand_values()) {
          dependence |= dependences.lookup(operand);
        }
        dependences[&instruction] = dependence;
      }
    }
  }
  return dependences;
}

bool retriesExchange(const Loop& loop) {
  const auto* branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (branch == nullptr || !branch->isConditional() || !loop.isLoopExiting(loop.getHeader()))
    return false;
  const auto* success = dyn_cast<ExtractValueInst>(branch->getCondition());
  return success && isa<AtomicCmpXchgInst>(success->getAggregateOperand());
}

class Measurer {
 public:
  Measurer(const WorkItem& item, const PacketLayout& single, const Target& target)
      : motion_(*item.function, item, single),
        flow_(motion_.flow()),
        shapes_(motion_.shapes()),
        target_(target),
        tuning_(target.tuning()),
        isHot_(item.isHot),
        coalescesGathers_(mayCoalesceGathers(item)),
        lanes_(single.simd.lanes),
        groups_(*item.function, shapes_, item),
        dependences_(findDependences(*item.function, flow_, shapes_)),
        probabilities_(*item.function, flow_.loops()),
        frequencies_(*item.function, probabilities_, flow_.loops()) {}

  std::vector<CodeSection> measure() {
    std::vector<CodeSection> sections;
    SmallVector<Instruction*> code;
    const auto close = [&] {
      if (!code.empty()) sections.push_back(measure(code));
      code.clear();
    };
    for (BasicBlock* block : flow_.order()) {
      if (!code.empty() && loopOf(*code.back()) != flow_.loops().getLoopFor(block)) close();
      for (Instruction& instruction : *block) {
        code.push_back(&instruction);
        if (primitiveOf(instruction) == Primitive::Barrier) close();
      }
    }
    close();
    return sections;
  }

  double wideWork = 0;
  double narrowWork = 0;

 private:
  const Loop* loopOf(const Instruction& instruction) const {
    return flow_.loops().getLoopFor(instruction.getParent());
  }

  double frequencyOf(const Instruction& instruction) const {
    return static_cast<double>(frequencies_.getBlockFreq(instruction.getParent()).getFrequency()) /
           static_cast<double>(frequencies_.getEntryFreq().getFrequency());
  }

  bool isVector(const Value* value) const { return !shapes_.of(value).isAffine(); }

  double registersFor(const Value* value) const {
    const unsigned bits =
        value->getType()->isPointerTy() ? 32 : value->getType()->getScalarSizeInBits();
    if (bits == 1 && target_.capabilities().hasMaskRegisters) return 0.5;
    return std::max(1.0, bits * lanes_ / (8.0 * target_.registerBytes()));
  }

  CodeSection measure(ArrayRef<Instruction*> code) {
    CodeSection section;
    for (const Instruction* instruction : code) {
      section.frequency = std::max(section.frequency, frequencyOf(*instruction));
    }
    const Loop* loop = loopOf(*code.front());
    section.isDivergentLoop = loop && shapes_.isDivergent(loop);

    SmallVector<Instruction*> usual;
    CriticalPath::Cycles latencies;
    for (Instruction* instruction : code) {
      const double share = frequencyOf(*instruction) / section.frequency;
      if (share < 0.2) continue;
      usual.push_back(instruction);
      latencies[instruction] = add(*instruction, share, section).latency;
    }
    measureLatency(usual, latencies, section);
    measureRegisters(usual, section);

    // A compare-and-swap loop usually succeeds in its first iteration.
    if (loop && loop->getLoopPreheader() && retriesExchange(*loop))
      section.frequency = frequencyOf(loop->getLoopPreheader()->front());
    return section;
  }

  Cost add(Instruction& instruction, double share, CodeSection& section) {
    Cost cost = arithmeticCost(instruction, tuning_);
    section.scalarWork +=
        share * (cost.work > 1 ? cost.work / 3 : std::min(cost.work, tuning_.scalarWork));
    section.isDivergent |= !shapes_.isConvergent(instruction.getParent());

    if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      cost = {accessWork(instruction, share, section), tuning_.loadLatency};
      if (isScatteredInBuffer(instruction)) {
        section.scatteredWork += share * cost.work;
        section.hasSlices |= motion_.byIteration(instruction) != nullptr;
      }
    } else if (realCallee(instruction) ||
               (!instruction.getType()->isVoidTy() && isVector(&instruction))) {
      const bool isWide = (isa<CmpInst>(instruction) &&
                           instruction.getOperand(0)->getType()->getScalarSizeInBits() == 64) ||
                          instruction.getType()->getScalarSizeInBits() == 64;
      // An extension usually just turns an index into an address, so it does not count as 64-bit
      // work.
      if (!isa<ZExtInst, SExtInst>(instruction))
        (isWide ? wideWork : narrowWork) += share * section.frequency * cost.work;
      cost.work *= std::max(1.0, registersFor(&instruction));
    } else {
      // The addresses of interleaved vectors differ by constants, which fold into the accesses.
      const bool isShared = shapes_.of(&instruction).kind == Shape::Kind::Shared &&
                            !shapes_.of(&instruction).isUniform();
      cost = {isShared ? 0 : std::min(cost.work, tuning_.scalarWork), 0};
    }

    // Under a mask, both sides of a branch run.
    if (!shapes_.isConvergent(instruction.getParent())) share = std::min(1.0, 1.8 * share);
    const Dependence dependence = dependences_.lookup(&instruction);
    section.work[dependence] += share * cost.work;
    if (cost.work > 0) section.instructions[dependence] += share;
    return cost;
  }

  double accessWork(Instruction& access, double share, CodeSection& section) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer == nullptr) pointer = access.getOperand(0);
    if (jumpsEachIteration(access, pointer)) {
      // The accesses of a group share their cache lines.
      const AccessGroup* group = groups_.of(access);
      const double cycles =
          share * tuning_.pageJump / static_cast<double>(group ? group->members.size() : 1);
      (isScatteredInBuffer(access) ? section.jumpsOfEachLane : section.jumps) += cycles;
    }
    // Only one lane succeeds in each round, and the others must retry.
    if (isa<AtomicCmpXchgInst>(access) && shapes_.isFlat(pointer))
      return tuning_.scatterPerLane * lanes_ * lanes_ / 2;
    if (access.isAtomic()) return shapes_.isFlat(pointer) ? 4 : tuning_.scatterPerLane * lanes_;

    const AccessGroup* group = groups_.of(access);
    if (group == nullptr) return tuning_.vectorWork;
    const double work =
        (isa<StoreInst>(access) ? tuning_.scatterPerLane : tuning_.gatherPerLane) * lanes_;
    if (isa<AllocaInst>(getUnderlyingObject(pointer))) {
      if (hasFlatIndex(pointer)) return tuning_.vectorWork;
      noteScattered(access);
      return work;
    }

    const std::vector<unsigned> fields = group->fields();
    const Shape shape = shapes_.of(group->pointer);
    const AccessPattern pattern =
        findPattern(shape, shapes_.layout(), 0, group->elementSize, fields);
    const double test = shape.isAffine() ? 0 : 2.0 / static_cast<double>(fields.size());
    if (pattern.kind == AccessPattern::Kind::Chunks) {
      return test + (2.0 * static_cast<double>(pattern.chunks.size()) /
                     static_cast<double>(fields.size()));
    }
    if (pattern.kind != AccessPattern::Kind::Scattered)
      return test + (isa<StoreInst>(access) ? 1 : tuning_.vectorWork);
    if (fields.size() > 1) {
      noteScattered(access);
      const bool isFar = shape.isAffine() && std::abs(shape.offset(1)) >= tuning_.farStride;
      const double far =
          isFar && !loopOf(access) ? tuning_.farRowPerLane / static_cast<double>(fields.size()) : 0;
      return std::max(tuning_.rowPerLane, far) * lanes_;
    }

    auto* load = dyn_cast<LoadInst>(&access);
    if (const auto table = load ? findTable(*load, shapes_, isHot_, target_) : std::nullopt)
      return 1 + (tuning_.vectorWork * static_cast<double>(table->bytes) / target_.registerBytes());

    const unsigned iterations =
        load && coalescesGathers_ ? iterationsPerFetch(*load, motion_, groups_) : 0;
    if (iterations != 0)
      return tuning_.coalescedLoad + (tuning_.coalescedFetchPerLane * lanes_ / iterations);

    noteScattered(access);
    if (motion_.byRow(access) == group->elementSize) {
      section.transposable[motion_.packet().order[1]] +=
          share * work * (1 - (tuning_.rowPerLane / tuning_.gatherPerLane));
    }
    return work;
  }

  bool isScatteredInBuffer(const Instruction& access) const {
    return isa<LoadInst, StoreInst>(access) && getLoadStoreAddressSpace(&access) == kGlobalSpace &&
           motion_.isScattered(access);
  }

  void noteScattered(const Instruction& access) {
    const auto* load = dyn_cast<LoadInst>(&access);
    if (load && isVector(load->getPointerOperand())) gathers_.insert(load);
  }

  bool hasFlatIndex(const Value* pointer) const {
    const auto* step = dyn_cast<GetElementPtrInst>(pointer);
    return step == nullptr ||
           (hasFlatIndex(step->getPointerOperand()) &&
            all_of(step->indices(), [&](const Value* index) { return shapes_.isFlat(index); }));
  }

  bool jumpsEachIteration(const Instruction& access, Value* pointer) {
    if (pointer->getType()->getPointerAddressSpace() != kGlobalSpace) return false;
    const std::optional<std::int64_t> stride = motion_.constantByIteration(access);
    return stride ? std::abs(*stride) >= tuning_.farStride : motion_.byIteration(access) != nullptr;
  }

  void measureLatency(ArrayRef<Instruction*> code, const CriticalPath::Cycles& latencies,
                      CodeSection& section) const {
    CriticalPath::Cycles inLanes = latencies;
    for (const Instruction* instruction : code) {
      const auto* load = dyn_cast<LoadInst>(instruction);
      if (!gathers_.contains(load)) continue;
      const bool isBuffer = load->getPointerAddressSpace() == kGlobalSpace;
      inLanes[load] = isBuffer ? tuning_.bufferGatherLatency : tuning_.gatherLatency;
    }
    const CriticalPath path(code, std::move(inLanes), /*hasMasks=*/true);
    section.longestPath = path.longest();

    const Loop* loop = loopOf(*code.front());
    if (loop == nullptr || loop->getHeader() != code.front()->getParent()) return;
    section.recurrence =
        std::max(path.throughValues(*loop, shapes_), path.throughMasks(*loop, gathers_));
    section.scalarRecurrence =
        CriticalPath(code, latencies, /*hasMasks=*/false).throughValues(*loop, shapes_);
  }

  // Only values that the section itself computes need registers. Others can be memory operands.
  void measureRegisters(ArrayRef<Instruction*> code, CodeSection& section) const {
    DenseSet<const Value*> live;
    CostModel::ByDependence count{};
    const DenseSet<const Value*> inside(code.begin(), code.end());
    const auto use = [&](const Value* value) {
      if (!inside.contains(value) || !isVector(value) || !live.insert(value).second) return;
      count[dependences_.lookup(value)] += registersFor(value);
    };
    for (const Instruction* instruction : code) {
      const auto* phi = dyn_cast<PHINode>(instruction);
      if (phi && flow_.loops().isLoopHeader(phi->getParent())) for_each(phi->operand_values(), use);
    }

    for (const Instruction* instruction : reverse(code)) {
      if (live.erase(instruction)) {
        if (section.live.empty() || section.live.back() != count) section.live.push_back(count);
        count[dependences_.lookup(instruction)] -= registersFor(instruction);
      }
      if (!isa<PHINode>(instruction)) for_each(instruction->operand_values(), use);
    }
  }

  AddressMotion motion_;
  const ControlFlow& flow_;
  const ShapeAnalysis& shapes_;
  const Target& target_;
  const Tuning& tuning_;
  bool isHot_;
  bool coalescesGathers_;
  unsigned lanes_;
  AccessGroups groups_;
  DenseMap<const Value*, Dependence> dependences_;
  BranchProbabilityInfo probabilities_;
  BlockFrequencyInfo frequencies_;

  DenseSet<const Value*> gathers_;
};

double total(const CostModel::ByDependence& amounts, const Extent& copies) {
  double sum = 0;
  for (Dependence dependence = 0; dependence < amounts.size(); ++dependence) {
    double amount = amounts[dependence];
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      if ((dependence >> dimension & 1) != 0) amount *= copies[dimension];
    }
    sum += amount;
  }
  return sum;
}

}  // namespace

CostModel::CostModel(const WorkItem& item, const PacketLayout& single, const Target& target)
    : single_(single), target_(&target) {
  Measurer measurer(item, single, target);
  sections_ = measurer.measure();
  wideWork_ = measurer.wideWork;
  narrowWork_ = measurer.narrowWork;
}

double CostModel::cycles(const CodeSection& section, const Extent& copies) const {
  const Tuning& tuning = target_->tuning();
  const double registers = target_->capabilities().registerCount;
  const double interleaveFactor = copies[0] * copies[1] * copies[2];

  double work = total(section.work, copies) + tuning.loopOverhead;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    // The saving grows as each lane gets closer to using a whole cache line.
    if (copies[dimension] >= 4)
      work -= section.transposable[dimension] * interleaveFactor * (1 - (0.8 / copies[dimension]));
  }

  // Each result that gets no register is spilled and reloaded.
  for (const ByDependence& live : section.live) {
    const double needed = total(live, copies) + 3;
    if (needed > registers) work += 4 * interleaveFactor * (1 - (registers / needed));
  }

  const double instructions = total(section.instructions, copies);
  const double waiting =
      section.longestPath * instructions / (instructions + tuning.schedulerEntries);
  double result = std::max({work, waiting, section.recurrence}) + (0.2 * std::min(work, waiting));
  result += section.jumps * std::sqrt(copies[single_.order[0]]);
  result += section.jumpsOfEachLane * single_.simd.lanes * interleaveFactor;

  if (section.isDivergentLoop) result *= 1.5;
  if (section.isDivergent) result *= 1 + (0.1 * std::log2(interleaveFactor));
  return result;
}

double CostModel::cycles(const Extent& copies) const {
  double sum = 0;
  for (const CodeSection& section : sections_) {
    sum += section.frequency * cycles(section, copies);
  }
  return sum / (single_.simd.lanes * copies[0] * copies[1] * copies[2]);
}

double CostModel::busyCycles() const {
  double sum = 0;
  for (const CodeSection& section : sections_) {
    sum += section.frequency * total(section.work, {1, 1, 1});
  }
  return sum / single_.simd.lanes;
}

double CostModel::shareOnSlices() const {
  double sum = 0;
  for (const CodeSection& section : sections_) {
    if (section.hasSlices) sum += section.frequency * section.scatteredWork;
  }
  return sum == 0 ? 0 : std::min(1.0, sum / (busyCycles() * single_.simd.lanes));
}

double CostModel::independentOperations() const {
  double pathCycles = 0;
  for (const CodeSection& section : sections_) {
    pathCycles += section.frequency * section.longestPath;
  }
  return busyCycles() * single_.simd.lanes /
         (target_->tuning().vectorWork * std::max(pathCycles, 1.0));
}

double CostModel::scalarCycles() const {
  double sum = 0;
  for (const CodeSection& section : sections_) {
    // A loop whose trip count varies is usually short, so the processor overlaps it with the next
    // work-item's.
    const double recurrence = section.scalarRecurrence / (section.isDivergentLoop ? 2 : 1);
    sum += section.frequency *
           (std::max(section.scalarWork + 1, recurrence) + section.jumps + section.jumpsOfEachLane);
  }
  return sum;
}

}  // namespace heddle::compiler
