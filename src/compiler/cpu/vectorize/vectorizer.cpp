#include "compiler/cpu/vectorize/vectorizer.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/cpu/analysis/access_groups.h"
#include "compiler/cpu/vectorize/memory_access.h"
#include "compiler/cpu/vectorize/packet_writer.h"
#include "compiler/cpu/vectorize/widen.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/support/primitives.h"
#include "compiler/support/remarks.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Linearizes divergent control flow. It emits blocks in dominator-tree order, so that each
// definition still dominates its uses. Phis and the masks of joins are kept in allocas, which are
// promoted at the end.
class ControlWriter {
 public:
  ControlWriter(PacketWriter& writer, const ControlFlow& flow, const AccessGroups& groups,
                VectorForms& forms)
      : writer_(writer), builder_(writer.builder), flow_(flow), groups_(groups), forms_(forms) {}

  void write(Function& item, Function& packet, const Mask& mask) {
    entry_ = builder_.GetInsertBlock();
    // A packet function returns whether it ran to the end. A callee returns its result, if any.
    Type* type = packet.getReturnType();
    if (!type->isVoidTy()) {
      result_ = newVariable(type, item.getReturnType()->isVoidTy()
                                      ? static_cast<Value*>(builder_.getTrue())
                                      : PoisonValue::get(type));
    }
    writeSubtree(&item.front(), mask);
    builder_.CreateRet(result_ ? read(result_) : nullptr);

    EliminateUnreachableBlocks(packet);
    for_each(variables_, promote);
  }

 private:
  // SSAUpdater looks only between the variable's declaration and its uses. PromoteMemToReg would
  // search all code that follows, which takes time quadratic in the kernel's length.
  static void promote(AllocaInst* variable) {
    const auto accesses = map_to_vector(variable->users(), CastTo<Instruction>);
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
    variable->eraseFromParent();
  }

  AllocaInst* newVariable(Type* type, Value* initial) {
    variables_.push_back(new AllocaInst(type, 0, "", entry_->begin()));
    builder_.CreateStore(initial, variables_.back());
    return variables_.back();
  }

  Value* read(Value* variable) {
    return builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
  }

  Values read(const Values& variables) {
    Values values;
    for (Value* variable : variables) {
      values.push_back(read(variable));
    }
    return values;
  }

  BranchInst* writeIf(Value* condition, function_ref<void()> ifTrue,
                      function_ref<void()> ifFalse = {}) {
    BasicBlock* yes = writer_.newBlock("then");
    BasicBlock* no = writer_.newBlock("else");
    BasicBlock* join = ifFalse ? writer_.newBlock("endif") : no;
    BranchInst* branch = builder_.CreateCondBr(condition, yes, no);

    builder_.SetInsertPoint(yes);
    ifTrue();
    builder_.CreateBr(join);
    if (ifFalse) {
      builder_.SetInsertPoint(no);
      ifFalse();
      builder_.CreateBr(join);
    }
    builder_.SetInsertPoint(join);
    return branch;
  }

  // Emits `block` and all that it dominates within its own loop.
  void writeSubtree(BasicBlock* block, const Mask& mask) {
    while (block != nullptr) {
      block = writeUpToReconvergence(block, mask);
    }
  }

  // Emits `block` and what it dominates, up to the block that the same lanes reach unconditionally.
  // Returns that block, or null if `block` dominates none.
  BasicBlock* writeUpToReconvergence(BasicBlock* block, const Mask& mask) {
    writeInstructions(*block, mask);

    SmallVector<BasicBlock*> joins = joinsBelow(block);
    BasicBlock* last = is_contained(joins, flow_.reconvergence(block)) ? joins.back() : nullptr;
    for (BasicBlock* join : joins) {
      declarePhis(*join);
      if (join != last) declareArrivals(join, writer_.shapes.losesLanes(join));
    }

    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr) return nullptr;
    if (branch->isUnconditional()) {
      BasicBlock* next = branch->getSuccessor(0);
      if (isInnerHeader(block, next)) return writeLoop(*flow_.loops().getLoopFor(next), mask);
      if (isSoleWayTo(block, next)) return next;
      arrive(block, next, mask);
    } else {
      writeBranch(*branch, mask);
    }

    for (BasicBlock* join : joins) {
      if (join != last) writeJoin(join, mask);
    }
    return last;
  }

  SmallVector<BasicBlock*> joinsBelow(BasicBlock* block) const {
    SmallVector<BasicBlock*> joins;
    for (const DomTreeNode* node : flow_.dominators()[block]->children()) {
      BasicBlock* child = node->getBlock();
      const Loop* level = flow_.loops().getLoopFor(block);
      if (!child->getSinglePredecessor() && !flow_.loops().isLoopHeader(child) &&
          !ControlFlow::isEnd(child, level)) {
        joins.push_back(child);
      }
    }
    sort(joins, [&](BasicBlock* a, BasicBlock* b) { return flow_.rank(a) < flow_.rank(b); });
    return joins;
  }

  bool isInnerHeader(BasicBlock* from, BasicBlock* to) const {
    return flow_.loops().isLoopHeader(to) && !flow_.loops().getLoopFor(to)->contains(from);
  }

  bool isSoleWayTo(BasicBlock* from, BasicBlock* to) const {
    return to->getSinglePredecessor() && !ControlFlow::isEnd(to, flow_.loops().getLoopFor(from));
  }

  void writeBranch(BranchInst& branch, const Mask& mask) {
    BasicBlock* block = branch.getParent();
    const auto follow = [&](BasicBlock* next, const Mask& lanes) {
      if (isSoleWayTo(block, next)) {
        writeSubtree(next, lanes);
      } else {
        arrive(block, next, lanes);
      }
    };

    Value* condition = branch.getCondition();
    if (writer_.shapes.of(condition).isUniform()) {
      writeIf(
          writer_.scalar(condition, 0), [&] { follow(branch.getSuccessor(0), mask); },
          [&] { follow(branch.getSuccessor(1), mask); })
          ->copyMetadata(branch, {LLVMContext::MD_prof});
      return;
    }

    // A side that leads straight to a join goes first, so that only the other has to blend.
    const std::array sides{writer_.where(condition, true), writer_.where(condition, false)};
    for (const unsigned side : {0, 1}) {
      BasicBlock* next = branch.getSuccessor(side);
      // An exit needs no narrower mask, since lanes that stay in the loop overwrite their exit
      // values later.
      const bool isExit = !flow_.loops().isLoopHeader(next) &&
                          ControlFlow::isEnd(next, flow_.loops().getLoopFor(block));
      if (!isSoleWayTo(block, next)) arrive(block, next, isExit ? mask : sides[side]);
    }
    for (const unsigned side : {0, 1}) {
      BasicBlock* next = branch.getSuccessor(side);
      if (!isSoleWayTo(block, next)) continue;
      BranchInst* guard =
          writeIf(writer_.any(sides[side]), [&] { writeSubtree(next, sides[side]); });
      guard->copyMetadata(branch, {LLVMContext::MD_prof});
      if (side == 1) guard->swapProfMetadata();
    }
  }

  // Declares the variables that record who has reached `block`: a mask for each vector if `byLane`,
  // and otherwise one flag for all lanes.
  void declareArrivals(const BasicBlock* block, bool byLane) {
    Type* type = byLane ? writer_.wide(builder_.getInt1Ty()) : builder_.getInt1Ty();
    Values& arrivals = arrivals_[block];
    for (unsigned vectorIndex = 0; vectorIndex < (byLane ? writer_.layout.interleaveFactor : 1);
         ++vectorIndex) {
      arrivals.push_back(newVariable(type, Constant::getNullValue(type)));
    }
  }

  void declarePhis(BasicBlock& block) {
    for (PHINode& phi : block.phis()) {
      const Shape shape = writer_.shapes.of(&phi);
      Type* wide = writer_.wide(phi.getType());
      Widened& variables = phis_[&phi];
      for (unsigned vectorIndex = 0; vectorIndex < writer_.baseCount(shape); ++vectorIndex) {
        variables.bases.push_back(newVariable(phi.getType(), PoisonValue::get(phi.getType())));
      }
      for (unsigned vectorIndex = 0; vectorIndex < writer_.vectorCount(shape); ++vectorIndex) {
        variables.vectors.push_back(newVariable(wide, PoisonValue::get(wide)));
      }
    }
  }

  // Takes the edge for `lanes`: sets the phis of `to` and records the arrival. An empty mask does
  // no harm, since other lanes can have arrived earlier only at a divergent join, which blends.
  void arrive(BasicBlock* from, BasicBlock* to, const Mask& lanes) {
    writer_.mask = lanes;
    const bool mixes = writer_.shapes.isDivergentJoin(to);
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (isa<PoisonValue>(incoming) && mixes) continue;

      const Widened& variables = phis_.at(&phi);
      for (auto [vectorIndex, variable] : enumerate(variables.bases)) {
        builder_.CreateStore(writer_.scalar(incoming, vectorIndex), variable);
      }
      for (auto [vectorIndex, variable] : enumerate(variables.vectors)) {
        Value* value = writer_.vector(incoming, vectorIndex);
        if (mixes) value = writer_.blend(lanes.vectors[vectorIndex], value, read(variable));
        builder_.CreateStore(value, variable);
      }
    }

    if (BasicBlock* target = jumps_.lookup(to)) {
      builder_.CreateBr(target);
      builder_.SetInsertPoint(writer_.newBlock("unreachable"));
    }
    for (auto [vectorIndex, variable] : enumerate(arrivals_.lookup(to))) {
      Value* before = read(variable);
      Value* now =
          before->getType()->isVectorTy() ? lanes.vectors[vectorIndex] : builder_.getTrue();
      if (!before->getType()->isVectorTy() && isDivergentBranch(from)) now = writer_.any(lanes);
      builder_.CreateStore(builder_.CreateOr(before, now), variable);
    }
  }

  bool isDivergentBranch(const BasicBlock* block) const {
    const auto* branch = cast<BranchInst>(block->getTerminator());
    return branch->isConditional() && !writer_.shapes.of(branch->getCondition()).isUniform();
  }

  void writeJoin(BasicBlock* join, const Mask& dominatorMask) {
    const Values arrivals = read(arrivals_.at(join));
    if (writer_.shapes.losesLanes(join)) {
      const Mask lanes{arrivals};
      writeIf(writer_.any(lanes), [&] { writeSubtree(join, lanes); });
    } else {
      writeIf(arrivals.front(), [&] { writeSubtree(join, dominatorMask); });
    }
  }

  // Returns the loop's exit block, which all lanes that enter the loop reach.
  BasicBlock* writeLoop(const Loop& loop, const Mask& mask) {
    BasicBlock* header = loop.getHeader();
    BasicBlock* exit = loop.getUniqueExitBlock();
    const bool isDivergent = writer_.shapes.isDivergent(&loop);
    if (exit) declarePhis(*exit);
    declarePhis(*header);
    if (isDivergent) declareArrivals(header, true);
    if (isDivergent) remark(builder_.getContext(), loop.getStartLoc(), Finding::DivergentLoop);
    arrive(loop.getLoopPreheader(), header, mask);

    BasicBlock* top = writer_.newBlock("loop");
    BasicBlock* after = writer_.newBlock("loop.exit");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    if (isDivergent) {
      const Values arrivals = arrivals_.at(header);
      const Mask lanes{read(arrivals)};
      for (Value* variable : arrivals) {
        builder_.CreateStore(Constant::getNullValue(lanes.vectors.front()->getType()), variable);
      }
      writeSubtree(header, lanes);
      builder_.CreateCondBr(writer_.any(Mask{read(arrivals)}), top, after);
    } else {
      jumps_[header] = top;
      if (exit) jumps_[exit] = after;
      writeSubtree(header, mask);
      builder_.CreateUnreachable();
    }
    builder_.SetInsertPoint(after);
    return exit;
  }

  void writeInstructions(BasicBlock& block, const Mask& mask) {
    writer_.mask = mask;
    for (Instruction& instruction : block) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        const Widened& variables = phis_.at(phi);
        writer_.define(phi, {read(variables.bases), read(variables.vectors)});
        // Kill the old value, or it would stay live around the loop in case the loop exits.
        for (Value* variable : concat<Value* const>(variables.bases, variables.vectors)) {
          builder_.CreateStore(PoisonValue::get(read(variable)->getType()), variable);
        }
      } else if (const AccessGroup* group = groups_.of(instruction)) {
        if (&instruction == group->place) writeAccess(writer_, *group);
      } else if (primitiveOf(instruction) >= Primitive::Agree) {
        writeAssumption(cast<CallInst>(instruction));
      } else if (realCallee(instruction) != nullptr) {
        forms_.writeCall(writer_, cast<CallInst>(instruction));
      } else if (auto* end = dyn_cast<ReturnInst>(&instruction); end && end->getReturnValue()) {
        builder_.CreateStore(writer_.vector(end->getReturnValue(), 0), result_);
      } else if (!instruction.isTerminator()) {
        widen(writer_, instruction);
      }
    }
  }

  void writeAssumption(CallInst& call) {
    Value* condition = call.getArgOperand(0);
    Value* someFail = writer_.any(writer_.where(condition, false));
    Value* givesUp = someFail;
    if (primitiveOf(call) == Primitive::Agree) {
      givesUp = builder_.CreateAnd(someFail, writer_.any(writer_.where(condition, true)));
      writer_.define(&call, {.bases = {builder_.CreateNot(someFail)}});
    }

    BasicBlock* quit = writer_.newBlock("give.up");
    BasicBlock* next = writer_.newBlock("agreed");
    builder_.CreateCondBr(givesUp, quit, next,
                          MDBuilder(builder_.getContext()).createBranchWeights(1, 15));
    ReturnInst::Create(builder_.getContext(), builder_.getFalse(), quit);
    builder_.SetInsertPoint(next);
  }

  PacketWriter& writer_;
  IRBuilder<>& builder_;
  const ControlFlow& flow_;
  const AccessGroups& groups_;
  VectorForms& forms_;
  AllocaInst* result_ = nullptr;
  BasicBlock* entry_ = nullptr;
  std::vector<AllocaInst*> variables_;
  DenseMap<const PHINode*, Widened> phis_;
  DenseMap<const BasicBlock*, Values> arrivals_;
  // Maps the header and exit of a uniform loop to their emitted blocks. All lanes take such an edge
  // together, so no other side is left to run and the edge can be a real jump.
  DenseMap<const BasicBlock*, BasicBlock*> jumps_;
};

// A phi with one input is just a copy, except at a loop exit, where it keeps each lane's last
// value.
void foldTrivialPhis(Function& item, const ControlFlow& flow) {
  for (BasicBlock& block : item) {
    const BasicBlock* from = block.getSinglePredecessor();
    if (from == nullptr || ControlFlow::isEnd(&block, flow.loops().getLoopFor(from))) continue;
    for (PHINode& phi : make_early_inc_range(block.phis())) {
      phi.replaceAllUsesWith(phi.getIncomingValue(0));
      phi.eraseFromParent();
    }
  }
}

Mask entryMask(PacketWriter& writer, Function& item, const PacketLayout& layout) {
  Mask mask{.isFull = !layout.isMasked, .hasFirstSlot = true};
  for (unsigned vectorIndex = 0; vectorIndex < layout.simd.interleaveFactor; ++vectorIndex) {
    Value* lanes = ConstantInt::getTrue(writer.wide(writer.builder.getInt1Ty()));
    if (layout.isMasked) {
      lanes = writer.builder.CreateICmpSLT(writer.vector(item.getArg(kSlot), vectorIndex),
                                           writer.vector(item.getArg(kCount), vectorIndex));
    }
    mask.vectors.push_back(lanes);
  }
  return mask;
}

Function* declareLike(Function& scalar, FunctionType* type, StringRef suffix) {
  Function* vector = Function::Create(type, GlobalValue::InternalLinkage, 0,
                                      scalar.getName() + suffix, scalar.getParent());
  vector->addFnAttrs(AttrBuilder(scalar.getContext(), scalar.getAttributes().getFnAttrs()));
  return vector;
}

}  // namespace

Vectorizer::Vectorizer(const WorkItem& facts, const Target& target, Optimizer& optimizer)
    : facts_(facts),
      target_(target),
      optimizer_(optimizer),
      forms_([this](Function& callee, const Signature& signature) {
        return vectorizeCallee(callee, signature);
      }) {}

Function* Vectorizer::vectorize(Function& item, const PacketLayout& layout) {
  auto* type = FunctionType::get(Type::getInt1Ty(item.getContext()),
                                 item.getFunctionType()->params(), false);
  Function* packet = declareLike(item, type, ".packet");
  write(item, *packet, layout.simd, parameterShapes(facts_, layout),
        [&](PacketWriter& writer) { return entryMask(writer, item, layout); });
  return packet;
}

Function* Vectorizer::vectorizeCallee(Function& callee, const Signature& signature) {
  const unsigned lanes = signature.lanes;
  SmallVector<Type*> types;
  for (const auto& [type, shape] :
       zip_equal(callee.getFunctionType()->params(), signature.parameters)) {
    types.push_back(shape.isExact() ? type : wideType(type, lanes));
  }
  if (signature.isMasked) types.push_back(wideType(Type::getInt32Ty(callee.getContext()), lanes));

  Function* form = declareLike(
      callee, FunctionType::get(wideType(callee.getReturnType(), lanes), types, false), ".vector");
  write(callee, *form, {.lanes = lanes}, signature.parameters, [&](PacketWriter& writer) {
    if (!signature.isMasked) return entryMask(writer, callee, PacketLayout{.simd = writer.layout});
    return Mask{.vectors = {writer.builder.CreateIsNeg(form->getArg(callee.arg_size()))}};
  });
  return form;
}

void Vectorizer::write(Function& scalar, Function& vector, SimdLayout layout,
                       ArrayRef<Shape> parameters, function_ref<Mask(PacketWriter&)> firstMask) {
  normalizeControlFlow(scalar, optimizer_);
  const ControlFlow flow(scalar);
  foldTrivialPhis(scalar, flow);

  const ShapeAnalysis shapes(scalar, flow, layout, parameters);
  if (raw_ostream* output = stageOutput("shapes")) shapes.print(*output);
  const AccessGroups groups(scalar, shapes, facts_);

  PacketWriter writer(scalar, vector, shapes, target_, facts_);
  ControlWriter(writer, flow, groups, forms_).write(scalar, vector, firstMask(writer));
}

}  // namespace heddle::compiler
