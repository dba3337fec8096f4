#include "compiler/cpu/workgroup/group_loops.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "compiler/cpu/item/launch_fields.h"
#include "compiler/cpu/workgroup/guard_bounds.h"
#include "compiler/cpu/workgroup/kernel_entry.h"
#include "compiler/support/optimizations.h"
#include "protocol/cpu/launch_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::Launch;
using Triple = std::array<Value*, 3>;

class LoopWriter {
 public:
  LoopWriter(const WorkItem& item, const Plan& plan, const PacketFunctions& packets, Function& body)
      : item_(item),
        plan_(plan),
        packets_(packets),
        body_(body),
        builder_(BasicBlock::Create(body.getContext(), "entry", &body)),
        arguments_(item.function->arg_size()),
        // A packet that is not in lockstep stores its resume point after its variables.
        pointOffset_(alignTo(packets.memorySize, 4)),
        packetStride_(packets.regions
                          ? alignTo(pointOffset_ + (packets.regions->inLockstep ? 0 : 4),
                                    protocol::kMemoryAlignment)
                          : 0) {}

  std::uint64_t packetStride() const { return packetStride_; }

  void write() {
    readLaunch();
    item_.optimizations->run("guard-trimming", [&] {
      for (const GuardBound& bound : findGuardBounds(item_)) {
        limits_.emplace_back(bound, bound.write(builder_, arguments_));
      }
      return limits_.size();
    });
    forEachGroup([&] { packets_.regions ? runRegions(*packets_.regions) : runTrimmed(); });
    builder_.CreateRetVoid();

    for (CallInst* call : calls_) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }

 private:
  Value* number(unsigned value) { return builder_.getInt32(value); }
  Value* minimum(Value* a, Value* b) {
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
  }
  BasicBlock* newBlock(const Twine& name) {
    return BasicBlock::Create(body_.getContext(), name, &body_);
  }
  AllocaInst* newVariable(Type* type) { return new AllocaInst(type, 0, "", body_.front().begin()); }
  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  // Writes a loop that runs at least once. `body` returns the amount to add to the index.
  void loop(Value* begin, Value* end, function_ref<Value*(Value*)> body) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* top = newBlock("loop");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    PHINode* index = builder_.CreatePHI(begin->getType(), 2);
    index->addIncoming(begin, before);

    Value* next = builder_.CreateNUWAdd(index, body(index));
    index->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = newBlock("loop.end");
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), top, after);
    builder_.SetInsertPoint(after);
  }

  void loop(Value* begin, Value* end, unsigned step, function_ref<void(Value*)> body) {
    loop(begin, end, [&](Value* index) {
      body(index);
      return ConstantInt::get(begin->getType(), step);
    });
  }

  void readLaunch() {
    Value* launch = body_.getArg(kBodyLaunch);
    const auto field = [&](Type* type, std::size_t array, unsigned index) {
      const std::size_t size = array == offsetof(Launch, localSize) ? 4 : 8;
      return readField(builder_, type, launch, array + (index * size));
    };
    Type* size = item_.function->getArg(kGlobalSize)->getType();
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      arguments_[kGlobalSize + dimension] = field(size, offsetof(Launch, globalSize), dimension);
      arguments_[kGlobalOffset + dimension] =
          field(size, offsetof(Launch, globalOffset), dimension);
      arguments_[kGroupCount + dimension] = field(size, offsetof(Launch, groupCount), dimension);
      arguments_[kEnqueuedSize + dimension] =
          item_.groupSize ? number((*item_.groupSize)[dimension])
                          : field(builder_.getInt32Ty(), offsetof(Launch, localSize), dimension);
      if (item_.globalSize) {
        arguments_[kGlobalSize + dimension] =
            ConstantInt::get(size, (*item_.globalSize)[dimension]);
        arguments_[kGlobalOffset + dimension] = ConstantInt::get(size, 0);
      }
    }

    arguments_[kDimensions] = field(builder_.getInt32Ty(), offsetof(Launch, dimensions), 0);
    arguments_[kSlot] = number(0);
    arguments_[kLaunch] = launch;
    arguments_[kScratch] = body_.getArg(kBodyLocalMemory);
    arguments_[kSink] = body_.getArg(kBodyPrivateMemory);
    firstPacketMemory_ =
        builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), arguments_[kSink], kSinkSize);
    for (unsigned index = kFirstArgument; index < arguments_.size(); ++index) {
      arguments_[index] = body_.getArg(kBodyFirstArgument + index - kFirstArgument);
    }
  }

  void forEachGroup(function_ref<void()> runGroup) {
    Type* size = arguments_[kGroupCount]->getType();
    std::array<AllocaInst*, 3> ids{};
    Value* rest = body_.getArg(kBodyFirstGroup);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* count = builder_.CreateZExt(arguments_[kGroupCount + dimension], rest->getType());
      ids[dimension] = newVariable(size);
      Value* id = dimension < 2 ? builder_.CreateURem(rest, count) : rest;
      builder_.CreateStore(builder_.CreateTrunc(id, size), ids[dimension]);
      if (dimension < 2) rest = builder_.CreateUDiv(rest, count);
    }

    loop(body_.getArg(kBodyFirstGroup), body_.getArg(kBodyEndGroup), 1, [&](Value*) {
      Value* carry = builder_.getTrue();
      for (unsigned dimension = 0; dimension < 3; ++dimension) {
        Value* id = read(ids[dimension]);
        enterGroup(dimension, id);

        Value* next = builder_.CreateAdd(id, builder_.CreateZExt(carry, size));
        carry = builder_.CreateICmpEQ(next, arguments_[kGroupCount + dimension]);
        builder_.CreateStore(builder_.CreateSelect(carry, ConstantInt::get(size, 0), next),
                             ids[dimension]);
      }
      if (item_.positions == Positions::Linear) {
        end_ = {builder_.CreateMul(builder_.CreateMul(end_[0], end_[1]), end_[2]), number(1),
                number(1)};
      }
      runGroup();
    });
  }

  void enterGroup(unsigned dimension, Value* id) {
    Value* enqueued = builder_.CreateZExt(arguments_[kEnqueuedSize + dimension], id->getType());
    Value* start = builder_.CreateNUWMul(id, enqueued);
    Value* origin = builder_.CreateNUWAdd(start, arguments_[kGlobalOffset + dimension]);
    Value* left = builder_.CreateSub(arguments_[kGlobalSize + dimension], start);
    Value* size = builder_.CreateTrunc(item_.groupSize ? enqueued : minimum(enqueued, left),
                                       builder_.getInt32Ty());

    arguments_[kGroupId + dimension] = id;
    arguments_[kOrigin + dimension] = origin;
    arguments_[kLocalSize + dimension] = size;
    begin_[dimension] = item_.positions == Positions::Global ? origin : number(0);
    end_[dimension] = builder_.CreateNUWAdd(begin_[dimension], size);
  }

  // `position` lists the dimensions in the layout's order, the fastest first.
  Value* call(Function* packet, const PacketLayout& layout, const Triple& position, Value* count,
              Value* memory, ArrayRef<Value*> more = {}) {
    SmallVector<Value*> arguments(arguments_);
    for (unsigned rank = 0; rank < 3; ++rank) {
      arguments[kPosition + layout.order[rank]] = position[rank];
    }
    arguments[kCount] = count;
    arguments[kPacketMemory] = memory;
    append_range(arguments, more);
    return calls_.emplace_back(builder_.CreateCall(packet, arguments));
  }

  void forEachPacket(const PacketLayout& layout,
                     function_ref<void(const Triple&, Value* count)> body) {
    const auto along = [&](unsigned rank, function_ref<void(Value*)> inner) {
      const unsigned dimension = layout.order[rank];
      loop(begin_[dimension], end_[dimension], layout.extent[dimension], inner);
    };
    along(2, [&](Value* plane) {
      along(1, [&](Value* row) {
        along(0, [&](Value* column) {
          Value* left = builder_.CreateSub(end_[layout.order[0]], column);
          body({column, row, plane}, minimum(left, number(layout.simd.slots())));
        });
      });
    });
  }

  void runTrimmed() {
    if (limits_.empty()) return runPackets();
    for (const auto& [bound, limit] : limits_) {
      Value*& edge = (bound.isUpper() ? end_ : begin_)[bound.dimension];
      edge = builder_.CreateBinaryIntrinsic(bound.isUpper() ? Intrinsic::umin : Intrinsic::umax,
                                            edge, limit);
    }
    const auto isLeft = [&](unsigned dimension) {
      return builder_.CreateICmpULT(begin_[dimension], end_[dimension]);
    };

    BasicBlock* busy = newBlock("busy");
    BasicBlock* done = newBlock("trimmed");
    builder_.CreateCondBr(builder_.CreateAnd({isLeft(0), isLeft(1), isLeft(2)}), busy, done);
    builder_.SetInsertPoint(busy);
    runPackets();
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  void runPackets() {
    if (plan_.unmasked && plan_.masked) return runUnmaskedAndMasked(*plan_.unmasked);
    forEachPacket(plan_.largest(), [&](const Triple& position, Value* count) {
      call(plan_.unmasked ? packets_.unmasked : packets_.masked, plan_.largest(), position, count,
           firstPacketMemory_);
    });
  }

  // Covers the group with blocks of the unmasked packet's size. A block that is incomplete, or
  // whose packet gives up (see loops/boundary_versioning.h), runs row by row as masked packets.
  void runUnmaskedAndMasked(const PacketLayout& layout) {
    const auto [inner, middle, outer] = layout.order;
    const unsigned width = layout.extent[inner];
    const unsigned height = layout.extent[middle];

    loop(begin_[outer], end_[outer], 1, [&](Value* plane) {
      loop(begin_[middle], end_[middle], height, [&](Value* row) {
        Value* rows = height == 1 ? number(1)
                                  : minimum(builder_.CreateSub(end_[middle], row), number(height));
        loop(begin_[inner], end_[inner], [&](Value* column) {
          Value* toBoundary =
              builder_.CreateSub(number(width), builder_.CreateAnd(column, width - 1));
          Value* columns = minimum(toBoundary, builder_.CreateSub(end_[inner], column));
          Value* isFull = builder_.CreateAnd(builder_.CreateICmpEQ(columns, number(width)),
                                             builder_.CreateICmpEQ(rows, number(height)));

          BasicBlock* unmasked = newBlock("unmasked");
          BasicBlock* masked = newBlock("masked");
          BasicBlock* done = newBlock("done");
          BasicBlock* finished = newBlock("finished");
          MDNode* likely = MDBuilder(body_.getContext()).createBranchWeights(63, 1);
          builder_.CreateCondBr(isFull, unmasked, masked, likely);

          builder_.SetInsertPoint(unmasked);
          builder_.CreateCondBr(
              call(packets_.unmasked, layout, {column, row, plane}, columns, firstPacketMemory_),
              finished, masked, likely);
          builder_.SetInsertPoint(finished);
          builder_.CreateBr(done);

          builder_.SetInsertPoint(masked);
          runMasked({column, row, plane}, columns, rows);
          BasicBlock* maskedEnd = builder_.GetInsertBlock();
          builder_.CreateBr(done);

          // With a constant increment, the next packet need not wait for this one's arithmetic.
          builder_.SetInsertPoint(done);
          PHINode* step = builder_.CreatePHI(columns->getType(), 2);
          step->addIncoming(number(width), finished);
          step->addIncoming(columns, maskedEnd);
          return step;
        });
      });
    });
  }

  void runMasked(const Triple& corner, Value* columns, Value* rows) {
    const PacketLayout& layout = *plan_.masked;
    Value* endColumn = builder_.CreateNUWAdd(corner[0], columns);
    loop(corner[1], builder_.CreateNUWAdd(corner[1], rows), 1, [&](Value* row) {
      loop(corner[0], endColumn, layout.simd.lanes, [&](Value* column) {
        Value* count = minimum(builder_.CreateSub(endColumn, column), number(layout.simd.lanes));
        call(packets_.masked, layout, {column, row, corner[2]}, count, firstPacketMemory_);
      });
    });
  }

  // Writes the state machine. Each region has a block that runs it for the group's packets, and
  // then branches to the region of the point that they reached.
  void runRegions(const Regions& regions) {
    point_ = newVariable(builder_.getInt32Ty());
    builder_.CreateStore(number(0), point_);
    for (Type* type : regions.sharedTypes) {
      shared_.push_back(newVariable(type));
      builder_.CreateStore(PoisonValue::get(type), shared_.back());
    }

    std::map<std::uint32_t, BasicBlock*> states{{kEndPoint, newBlock("group.end")}};
    for (const Region& region : regions.regions) {
      BasicBlock* state = newBlock("region");
      for (const std::uint32_t point : region.entries) {
        states[point] = state;
      }
    }
    const auto dispatch = [&](const auto& points) {
      const std::uint32_t fallback = points.empty() ? kEndPoint : *points.begin();
      SwitchInst* choice = builder_.CreateSwitch(read(point_), states[fallback]);
      for (const std::uint32_t point : points) {
        if (states[point] != states[fallback])
          choice->addCase(builder_.getInt32(point), states[point]);
      }
    };

    BasicBlock* anyState = regions.inLockstep ? nullptr : newBlock("next.region");
    if (!regions.inLockstep) {
      forEachPacketMemory([&](const Triple&, Value*, Value* memory) {
        builder_.CreateStore(number(0), pointIn(memory));
      });
    }
    builder_.CreateBr(states[0]);

    for (const Region& region : regions.regions) {
      builder_.SetInsertPoint(states[region.entries.front()]);
      if (regions.inLockstep) {
        runInLockstep(region);
        dispatch(region.exits);
      } else {
        runOutOfLockstep(region, regions.yields);
        builder_.CreateBr(anyState);
      }
    }
    if (!regions.inLockstep) {
      builder_.SetInsertPoint(anyState);
      dispatch(make_first_range(states));
    }
    builder_.SetInsertPoint(states[kEndPoint]);
  }

  void forEachPacketMemory(function_ref<void(const Triple&, Value* count, Value* memory)> body) {
    AllocaInst* next = newVariable(firstPacketMemory_->getType());
    builder_.CreateStore(firstPacketMemory_, next);
    forEachPacket(plan_.largest(), [&](const Triple& position, Value* count) {
      Value* memory = read(next);
      builder_.CreateStore(
          builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), memory, packetStride_), next);
      body(position, count, memory);
    });
  }

  Value* pointIn(Value* memory) {
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), memory, pointOffset_);
  }

  Value* currentPoint(const Region& region) {
    return region.entries.size() == 1 ? number(region.entries.front()) : read(point_);
  }

  // All packets start with the same shared values and end with the same, so keeping those of the
  // last packet is enough.
  void runInLockstep(const Region& region) {
    SmallVector<Value*> inputs{currentPoint(region)};
    for (const unsigned index : region.reads) {
      inputs.push_back(read(shared_[index]));
    }

    Value* result = nullptr;
    forEachPacketMemory([&](const Triple& position, Value* count, Value* memory) {
      result = call(region.function, plan_.largest(), position, count, memory, inputs);
      builder_.CreateStore(builder_.CreateExtractValue(result, 0), point_);
      for (auto [field, index] : enumerate(region.writes)) {
        builder_.CreateStore(builder_.CreateExtractValue(result, field + 1), shared_[index]);
      }
    });
  }

  // Runs the packets that wait at the current point or at a yield. The next point is the lowest one
  // at which any packet then waits.
  void runOutOfLockstep(const Region& region, std::uint32_t yields) {
    Value* last =
        builder_.CreateBinaryIntrinsic(Intrinsic::umax, currentPoint(region), number(yields));
    builder_.CreateStore(number(kEndPoint), point_);
    forEachPacketMemory([&](const Triple& position, Value* count, Value* memory) {
      BasicBlock* run = newBlock("run");
      BasicBlock* done = newBlock("ran");
      Value* waiting = builder_.CreateLoad(last->getType(), pointIn(memory));
      builder_.CreateCondBr(builder_.CreateICmpULE(waiting, last), run, done);

      builder_.SetInsertPoint(run);
      Value* result = call(region.function, plan_.largest(), position, count, memory, waiting);
      builder_.CreateStore(builder_.CreateExtractValue(result, 0), pointIn(memory));
      builder_.CreateBr(done);

      builder_.SetInsertPoint(done);
      waiting = builder_.CreateLoad(last->getType(), pointIn(memory));
      builder_.CreateStore(minimum(read(point_), waiting), point_);
    });
  }

  const WorkItem& item_;
  const Plan& plan_;
  const PacketFunctions& packets_;
  Function& body_;
  IRBuilder<> builder_;
  // The arguments of a packet's function, as far as they are known at this depth of the loop nest.
  SmallVector<Value*> arguments_;
  std::uint64_t pointOffset_;
  std::uint64_t packetStride_;
  Value* firstPacketMemory_ = nullptr;
  Triple begin_{};
  Triple end_{};
  std::vector<std::pair<GuardBound, Value*>> limits_;
  AllocaInst* point_ = nullptr;
  SmallVector<AllocaInst*> shared_;
  SmallVector<CallInst*> calls_;
};

}  // namespace

Function* writeGroupLoops(const WorkItem& item, const Plan& plan, const PacketFunctions& packets,
                          protocol::KernelT& description) {
  Function* body = declareBody(item, description);
  LoopWriter writer(item, plan, packets, *body);
  writer.write();

  const PacketLayout& largest = plan.largest();
  description.lanes = largest.order[0] == 0 ? largest.simd.lanes : 1;
  description.packet_shape.assign(largest.extent.begin(), largest.extent.end());
  // The library's tiles are long in dimension 0 anyway. If the lanes run along another dimension,
  // this asks for several packets along that one too.
  if (largest.order[0] != 0) description.packet_shape[largest.order[0]] *= 8;
  description.private_size_fixed = kSinkSize + (packets.regions ? 0 : packets.memorySize);
  if (const std::optional<Extent> range = positionRange(item)) {
    std::uint64_t count = 1;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      count *= divideCeil((*range)[dimension], largest.extent[dimension]);
    }
    description.private_size_fixed += count * writer.packetStride();
  } else {
    description.private_size_per_packet = writer.packetStride();
  }
  return body;
}

}  // namespace heddle::compiler
