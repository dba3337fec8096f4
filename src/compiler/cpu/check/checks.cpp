#include "compiler/cpu/check/checks.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "compiler/cpu/check/marks.h"
#include "compiler/cpu/check/origins.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/address_space.h"
#include "compiler/support/build_error.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/mangling.h"
#include "compiler/support/primitives.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using protocol::Needs;
using protocol::Probe;
using protocol::SiteKind;
using protocol::SiteT;

// Returns the service if `instruction` is a check that prepareChecks inserted.
std::optional<protocol::CheckService> preparedService(const Instruction& instruction) {
  if (primitiveOf(instruction) != Primitive::HostCall) return std::nullopt;
  const auto* service = dyn_cast<ConstantInt>(instruction.getOperand(0));
  if (service == nullptr || service->getZExtValue() < protocol::kCheckAccess) return std::nullopt;
  return static_cast<protocol::CheckService>(service->getZExtValue());
}

void revealIndices(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      address->setNoWrapFlags(GEPNoWrapFlags::none());
    }
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::expect) continue;
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
}

bool surelyFitsItsVariable(Value* pointer, const SiteT& site, const DataLayout& layout) {
  return roomInVariable(pointer, layout).value_or(0) >= site.size &&
         getKnownAlignment(pointer, layout).value() >= site.alignment;
}

// Returns how much of the loaded value must be initialized. A vector or a struct may be read whole
// for the sake of one member, and a copy includes padding.
Needs needsOf(const LoadInst& load) {
  const bool mayBePadding =
      !load.hasMetadata(kOriginalMark) &&
      all_of(load.users(), [](const User* user) { return isa<StoreInst>(user); });
  if (mayBePadding || load.hasMetadata(kPartialWriteMark)) return Needs::Nothing;
  const bool isScalar = !load.getType()->isVectorTy() && !load.getType()->isAggregateType();
  return isScalar && load.hasMetadata(kOriginalMark) ? Needs::All : Needs::Some;
}

class Instrumenter {
 public:
  Instrumenter(Function& kernel, protocol::KernelT& description)
      : kernel_(kernel),
        checks_(*description.checks),
        origins_(kernel, description),
        builder_(kernel.getContext()) {}

  void run() {
    const auto originals = to_vector(make_pointer_range(instructions(kernel_)));
    builder_.SetInsertPoint(kernel_.front().begin());
    Value* id = builder_.CreateCall(kernel_.getParent()->getOrInsertFunction(
        "__heddle_local_linear_id", builder_.getInt32Ty()));
    item_ = builder_.CreateShl(builder_.CreateZExt(id, builder_.getInt64Ty()),
                               8 * offsetof(Probe, item));

    for (Instruction* instruction : originals) {
      builder_.SetInsertPoint(instruction);
      visit(*instruction);
    }
    // Replace pointers last, since origins are found by following the original ones.
    for (auto [pointer, replacement] : replacements_) {
      pointer->set(replacement);
    }
  }

 private:
  void visit(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      SiteT site = access(load->isAtomic() ? SiteKind::AtomicRead : SiteKind::Read, load->getType(),
                          load->getAlign());
      site.needs = needsOf(*load);
      site.acquires = load->isAtomic();
      redirect(load->getOperandUse(0), site);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      Value* value = store->getValueOperand();
      const SiteKind kind = store->isAtomic() ? SiteKind::Update : SiteKind::Write;
      redirect(store->getOperandUse(1), access(kind, value->getType(), store->getAlign()), value);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      const bool exchanges = update->getOperation() == AtomicRMWInst::Xchg;
      checkAtomic(*update, exchanges ? SiteKind::Exchange : SiteKind::Update, update->getAlign(),
                  !exchanges);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      checkAtomic(*exchange, SiteKind::Exchange, exchange->getAlign(), true);
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      checkBlock(*block);
    } else if (primitiveOf(instruction) == Primitive::Barrier) {
      checkBarrier(cast<CallInst>(instruction));
    } else if (const auto service = preparedService(instruction)) {
      auto& call = cast<CallInst>(instruction);
      SiteT site;
      site.kind = call.hasFnAttr(kWriteMark) ? SiteKind::Write : SiteKind::Read;
      if (service == protocol::kCheckDivision) site.kind = SiteKind::Division;
      number(call, site);
    }
  }

  SiteT access(SiteKind kind, Type* type, Align alignment) const {
    SiteT site;
    site.kind = kind;
    site.size = kernel_.getDataLayout().getTypeStoreSize(type);
    site.alignment = alignment.value();
    return site;
  }

  void checkAtomic(Instruction& atomic, SiteKind kind, Align alignment, bool usesOldValue) {
    SiteT site = access(kind, atomic.getOperand(1)->getType(), alignment);
    site.needs = usesOldValue ? Needs::All : Needs::Nothing;
    site.acquires = !atomic.use_empty();
    redirect(atomic.getOperandUse(0), site);
  }

  // A memcpy or memset that fails a check gets a length of zero.
  void checkBlock(MemIntrinsic& block) {
    Value* length = builder_.CreateZExt(block.getLength(), builder_.getInt64Ty());
    Value* isGood = builder_.getTrue();
    const auto checkSide = [&](Value* pointer, SiteKind kind, MaybeAlign alignment) {
      SiteT site;
      site.kind = kind;
      site.alignment = alignment.valueOrOne().value();
      if (kind == SiteKind::Read && block.hasMetadata(kOriginalMark)) site.needs = Needs::Some;
      if (CallInst* answer = ask(pointer, site, length)) {
        isGood =
            builder_.CreateAnd(builder_.CreateICmpEQ(answer, answer->getArgOperand(2)), isGood);
      }
    };

    if (auto* copy = dyn_cast<MemTransferInst>(&block)) {
      checkSide(copy->getRawSource(), SiteKind::Read, copy->getSourceAlign());
    }
    checkSide(block.getRawDest(), SiteKind::Write, block.getDestAlign());
    block.setLength(builder_.CreateSelect(isGood, block.getLength(),
                                          Constant::getNullValue(block.getLength()->getType())));
    block.removeParamAttr(0, Attribute::Dereferenceable);
    block.removeParamAttr(1, Attribute::Dereferenceable);
  }

  void checkBarrier(CallInst& barrier) {
    SiteT site;
    site.kind = SiteKind::Barrier;
    site.orders_local = !barrier.hasFnAttr(kNoLocalFenceMark);
    site.orders_global = !barrier.hasFnAttr(kNoGlobalFenceMark);
    number(*callCheck(builder_, protocol::kCheckBarrier), site);
  }

  void redirect(Use& pointer, const SiteT& site, Value* stored = nullptr) {
    if (surelyFitsItsVariable(pointer, site, kernel_.getDataLayout())) return;
    const bool mayRace = stored && pointer->getType()->getPointerAddressSpace() != kPrivateSpace;
    if (Value* answer = ask(pointer, site, mayRace ? digest(stored) : builder_.getInt64(0))) {
      replacements_.emplace_back(&pointer, builder_.CreateIntToPtr(answer, pointer->getType()));
    }
  }

  // Emits the check of an access, which yields the address to use. Returns null if none is needed.
  CallInst* ask(Value* pointer, const SiteT& site, Value* detail) {
    const Origins::Origin origin = origins_.of(pointer);
    if (origin.number == builder_.getInt64(protocol::kTrustedOrigin)) return nullptr;
    if (site.kind != SiteKind::Read && site.kind != SiteKind::AtomicRead) {
      origins_.noteWrite(pointer);
    }

    Value* address = builder_.CreateFreeze(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()));
    CallInst* call = callCheck(builder_, protocol::kCheckAccess, {address, origin.address, detail});
    number(*call, site, origin.number);
    return call;
  }

  // Hashes a stored value, so that the race detector can let work-items all store the same one.
  Value* digest(Value* value) {
    Type* word = builder_.getInt64Ty();
    if (auto* vector = dyn_cast<FixedVectorType>(value->getType())) {
      Value* sum = builder_.getInt64(0);
      for (unsigned index = 0; index < vector->getNumElements(); ++index) {
        sum = builder_.CreateAdd(builder_.CreateMul(sum, builder_.getInt64(1'000'003)),
                                 digest(builder_.CreateExtractElement(value, index)));
      }
      return sum;
    }
    if (value->getType()->isAggregateType()) return builder_.getInt64(0);

    Type* bits = builder_.getIntNTy(kernel_.getDataLayout().getTypeSizeInBits(value->getType()));
    return builder_.CreateZExtOrTrunc(
        builder_.CreateBitOrPointerCast(builder_.CreateFreeze(value), bits), word);
  }

  void number(CallInst& call, SiteT site, Value* origin = nullptr) {
    if (checks_.sites.size() + 1 >= 1U << protocol::kSiteBits) {
      throw BuildError("kernel '" + kernel_.getName().str() + "' is too large for checked mode");
    }
    IRBuilder<> builder(&call);
    Value* rest = builder.getInt64(checks_.sites.size());
    if (origin)
      rest = builder.CreateOr(builder.CreateShl(origin, 8 * offsetof(Probe, origin)), rest);
    call.setArgOperand(1, builder.CreateOr(item_, rest));

    site.place = placeNumber(call.getDebugLoc());
    checks_.sites.push_back(std::make_unique<SiteT>(site));
  }

  unsigned placeNumber(const DILocation* location) {
    const auto line = location ? std::pair(location->getFile(), location->getLine())
                               : std::pair<DIFile*, unsigned>();
    const auto [entry, isNew] = places_.try_emplace(line, checks_.places.size());
    if (isNew) checks_.places.push_back(std::make_unique<protocol::PlaceT>(placeOf(location)));
    return entry->second;
  }

  Function& kernel_;
  protocol::ChecksT& checks_;
  Origins origins_;
  IRBuilder<> builder_;
  Value* item_ = nullptr;
  std::map<std::pair<DIFile*, unsigned>, unsigned> places_;
  SmallVector<std::pair<Use*, Value*>> replacements_;
};

}  // namespace

void addChecks(Function& kernel, protocol::KernelT& description) {
  revealIndices(kernel);

  // Constructors run as the program is built, where there is no command that could fail.
  if (description.name == protocol::kInitializerKernel) {
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
      if (preparedService(instruction)) instruction.eraseFromParent();
    }
    return;
  }

  const Module& program = *kernel.getParent();
  description.checks = std::make_unique<protocol::ChecksT>();
  description.checks->runs_in_lockstep = survey(kernel).usesSubGroups;
  // A warp's work-items may order their accesses by `volatile` or fences alone.
  const bool synchronizesWarps =
      kernel.hasFnAttribute(kWarpsAttribute) && survey(kernel).ordersMemory;
  description.checks->has_sub_group_barriers =
      synchronizesWarps || any_of(program, [](const Function& function) {
        return sourceName(function.getName()) == "sub_group_barrier";
      });
  description.checks->may_keep_pointers = any_of(program.globals(), [](const auto& variable) {
    return variable.getAddressSpace() == kGlobalSpace && !variable.isConstant();
  });
  Instrumenter(kernel, description).run();
  stripDebugInfo(kernel);
}

}  // namespace heddle::compiler
