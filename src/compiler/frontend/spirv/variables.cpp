#include "compiler/frontend/spirv/variables.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/frontend/spirv/families.h"
#include "compiler/lowering/variables.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::GlobalValue;
using llvm::GlobalVariable;
using llvm::Type;
using llvm::Value;

enum class Answer : std::uint8_t { Uint, Size, SizePerDimension, Ballot };

struct Query {
  unsigned builtIn;
  const char* function;
  Answer answer;
};

constexpr Query kQueries[] = {
    {spv::BuiltInWorkDim, "get_work_dim", Answer::Uint},
    {spv::BuiltInGlobalSize, "get_global_size", Answer::SizePerDimension},
    {spv::BuiltInGlobalInvocationId, "get_global_id", Answer::SizePerDimension},
    {spv::BuiltInWorkgroupSize, "get_local_size", Answer::SizePerDimension},
    {spv::BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", Answer::SizePerDimension},
    {spv::BuiltInLocalInvocationId, "get_local_id", Answer::SizePerDimension},
    {spv::BuiltInNumWorkgroups, "get_num_groups", Answer::SizePerDimension},
    {spv::BuiltInWorkgroupId, "get_group_id", Answer::SizePerDimension},
    {spv::BuiltInGlobalOffset, "get_global_offset", Answer::SizePerDimension},
    {spv::BuiltInGlobalLinearId, "get_global_linear_id", Answer::Size},
    {spv::BuiltInLocalInvocationIndex, "get_local_linear_id", Answer::Size},
    {spv::BuiltInSubgroupSize, "get_sub_group_size", Answer::Uint},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size", Answer::Uint},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups", Answer::Uint},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", Answer::Uint},
    {spv::BuiltInSubgroupId, "get_sub_group_id", Answer::Uint},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", Answer::Uint},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask", Answer::Ballot},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask", Answer::Ballot},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask", Answer::Ballot},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask", Answer::Ballot},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask", Answer::Ballot},
};

void answer(const Operation& variable, const Query& query, llvm::AllocaInst& copy) {
  llvm::IRBuilder<>& builder = variable.builder;
  Type* type = copy.getAllocatedType();
  const unsigned components = query.answer == Answer::SizePerDimension ? 3
                              : query.answer == Answer::Ballot         ? 4
                                                                       : 1;
  variable.require(type->isIntOrIntVectorTy() && componentsOf(type) == components,
                   "the type is not that of the built-in");

  if (query.answer != Answer::SizePerDimension) {
    Type* given = type->getWithNewBitWidth(query.answer == Answer::Size ? 64 : 32);
    builder.CreateStore(builder.CreateZExtOrTrunc(variable.call(query.function, given), type),
                        &copy);
    return;
  }
  Value* vector = llvm::Constant::getNullValue(type);
  for (unsigned dimension = 0; dimension < components; ++dimension) {
    Value* size =
        variable.call(query.function, builder.getInt64Ty(), {builder.getInt32(dimension)});
    vector = builder.CreateInsertElement(
        vector, builder.CreateZExtOrTrunc(size, type->getScalarType()), dimension);
  }
  builder.CreateStore(vector, &copy);
}

GlobalVariable& globalOf(Translation& translation, const Instruction& variable) {
  return *llvm::cast<GlobalVariable>(translation.constantOf(variable.result, variable));
}

// As cl_intel_global_variable_access says, an exported variable needs no decoration for this.
void offerToHost(const Index& index, const Instruction& variable, GlobalVariable& global) {
  static constexpr std::array kAccesses{"", "r", "w", "rw"};
  const std::optional<Linkage> linkage = index.linkage(variable.result);
  if (linkage && linkage->kind == spv::LinkageTypeExport) {
    global.addAttribute(kHostNameAttribute, linkage->name);
    global.addAttribute(kHostAccessAttribute, "rw");
    global.setConstant(false);
  }
  for (const unsigned kind : newer::kHostAccessDecorations) {
    const Instruction* access = index.decoration(variable.result, kind);
    if (access == nullptr) continue;
    access->require((*access)[2] < kAccesses.size(), "there is no such access");
    global.addAttribute(kHostNameAttribute, access->text(3));
    // The older decoration lists "none" last.
    const unsigned shift = kind == newer::kHostAccessDecorations[0] ? 1 : 0;
    global.addAttribute(kHostAccessAttribute, kAccesses[((*access)[2] + shift) % kAccesses.size()]);
    global.setConstant(false);
  }
}

using Receivers = llvm::SmallVector<const Value*>;

// The values that `use` passes an address on to, or nothing if it may be kept or observed.
std::optional<Receivers> receiversOf(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(user) ||
      (llvm::isa<llvm::StoreInst>(user) &&
       use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()))
    return Receivers{};
  if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(
          user))
    return Receivers{user};
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
    const auto& callee = *llvm::cast<llvm::Function>(call->getCalledOperand());
    if (!callee.isDeclaration()) return Receivers{callee.getArg(use.getOperandNo())};
    // A built-in function keeps no address, but an imported one may.
    return callee.getName().contains(".spirv") ? std::optional(Receivers{}) : std::nullopt;
  }

  // Code that is not optimized keeps each pointer in a variable.
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
  const Value* variable = store ? store->getPointerOperand()->stripPointerCasts() : nullptr;
  if (!llvm::isa_and_present<llvm::AllocaInst>(variable)) return std::nullopt;
  llvm::SmallVector<const Value*> places{variable};
  Receivers loads;
  while (!places.empty()) {
    const Value* place = places.pop_back_val();
    for (const llvm::User* access : place->users()) {
      if (llvm::isa<llvm::AddrSpaceCastInst>(access)) {
        places.push_back(access);
      } else if (llvm::getLoadStorePointerOperand(access) != place) {
        return std::nullopt;
      } else if (llvm::isa<llvm::LoadInst>(access)) {
        loads.push_back(access);
      }
    }
  }
  return loads;
}

bool isOnlyRead(const Value& address) {
  llvm::SmallSetVector<const Value*, 8> derived;
  derived.insert(&address);
  for (std::size_t next = 0; next < derived.size(); ++next) {
    for (const llvm::Use& use : derived[next]->uses()) {
      const auto receivers = receiversOf(use);
      if (!receivers) return false;
      derived.insert_range(*receivers);
    }
  }
  return true;
}

// Producers export a function for each of LLVM's intrinsics that SPIR-V lacks, in each module.
bool standsForIntrinsic(llvm::StringRef name) {
  return name.starts_with("spirv.llvm_") || name.starts_with("llvm_bitreverse_") ||
         name.starts_with("llvm_sadd_with_overflow_");
}

}  // namespace

bool isVariable(const Instruction& instruction) {
  return instruction.opcode == spv::OpVariable || instruction.opcode == newer::OpUntypedVariableKHR;
}

Type* typeInVariable(Translation& translation, const Instruction& variable) {
  // Only another module may know the type of a variable that this one imports.
  const bool isLinked = translation.index.linkage(variable.result).has_value();
  if (isLinked && variable.opcode != spv::OpVariable && variable.operands.size() == 1)
    return translation.builder.getInt8Ty();

  const Id type = variable.opcode == spv::OpVariable
                      ? translation.index.definition(variable.type, variable, spv::OpTypePointer)[1]
                      : variable[1];
  if (isLinked && !translation.types.get(type, variable)->isSized())
    return translation.builder.getInt8Ty();
  return translation.types.getInMemory(type, variable);
}

Id initializerOf(const Instruction& variable) {
  const std::size_t index = variable.opcode == spv::OpVariable ? 1 : 2;
  return index < variable.operands.size() ? variable[index] : 0;
}

GlobalVariable* declareVariable(Translation& translation, const Instruction& variable) {
  const Operation operation(translation, variable);
  const unsigned space = addressSpaceOf(variable[0], variable);
  variable.require(space != kGenericSpace, "a variable cannot be Generic");
  const bool isConstant =
      space == kConstantSpace || operation.decoration(spv::DecorationConstant) != nullptr;

  auto* global = new GlobalVariable(
      translation.module, typeInVariable(translation, variable), isConstant && space != kLocalSpace,
      GlobalValue::InternalLinkage, nullptr, "", nullptr, GlobalValue::NotThreadLocal, space);
  global->setAlignment(operation.alignmentFor(global->getValueType()));
  if (space == kGlobalSpace) offerToHost(translation.index, variable, *global);
  if (operation.decoration(spv::DecorationBuiltIn) == nullptr)
    applyLinkage(translation.index, variable, *global);
  return global;
}

void initializeVariable(Translation& translation, const Instruction& variable) {
  GlobalVariable& global = globalOf(translation, variable);
  const std::optional<Linkage> linkage = translation.index.linkage(variable.result);
  if (linkage && linkage->kind == spv::LinkageTypeImport) return;

  Type* type = global.getValueType();
  const Id given = initializerOf(variable);
  if (given != 0 && translation.index.definition(given, variable).opcode != spv::OpUndef) {
    llvm::Constant* value = translation.constantOf(given, variable);
    variable.require(translation.types.inMemory(value->getType()) == type,
                     "the initializer has the wrong type");
    global.setInitializer(
        llvm::cast<llvm::Constant>(copyLogically(Operation(translation, variable), value, type)));
  } else if (global.getAddressSpace() == kLocalSpace) {
    global.setInitializer(llvm::UndefValue::get(type));
  } else {
    global.setInitializer(llvm::Constant::getNullValue(type));
  }
}

void replaceBuiltIn(Translation& translation, const Instruction& variable, unsigned builtIn) {
  GlobalVariable& global = globalOf(translation, variable);
  llvm::convertUsersOfConstantsToInstructions({&global});
  global.removeDeadConstantUsers();
  const auto* query = llvm::find_if(kQueries, [&](const Query& q) { return q.builtIn == builtIn; });

  llvm::MapVector<llvm::Function*, Value*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(global.uses())) {
    if (query == std::end(kQueries))
      variable.fail("OpenCL has no built-in " + nameOf("BuiltIn", builtIn));
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    variable.require(user != nullptr, "the address of a built-in is no constant");

    Value*& copy = copies[user->getFunction()];
    if (copy == nullptr) {
      llvm::BasicBlock& prologue = user->getFunction()->getEntryBlock();
      translation.builder.SetInsertPoint(prologue.getTerminator());
      llvm::AllocaInst* storage = translation.allocate(global.getValueType());
      answer(Operation(translation, variable), *query, *storage);
      copy = translation.builder.CreateAddrSpaceCast(storage, global.getType());
    }
    use.set(copy);
  }
  // Only a kernel's own copy lasts as long as the work-item.
  for (const auto& [function, copy] : copies) {
    const bool isKernel = function->use_empty() && function->hasLocalLinkage() &&
                          function->getReturnType()->isVoidTy();
    variable.require(isKernel || isOnlyRead(*copy),
                     "a function hands out the address of a built-in");
  }
  global.eraseFromParent();
}

void applyLinkage(const Index& index, const Instruction& definition, llvm::GlobalObject& object) {
  const std::optional<Linkage> linkage = index.linkage(definition.result);
  if (!linkage) return;

  // LLVM gives names with this prefix a meaning of its own, and OpenCL.std calls printf by name.
  const bool isReserved = linkage->name.starts_with("llvm.") || linkage->name == "printf";
  const std::string name = (isReserved ? "spirv." : "") + linkage->name;
  definition.require(!name.empty(), "its name for the linker is empty");
  object.setName(name);
  definition.require(object.getName() == name, "the name '" + name + "' is taken");
  // LLVM's own linkonce_odr would drop a definition that only a later module needs.
  const bool mayRepeat = linkage->kind == spv::LinkageTypeLinkOnceODR ||
                         (linkage->kind == spv::LinkageTypeExport && standsForIntrinsic(name));
  object.setLinkage(mayRepeat ? GlobalValue::WeakODRLinkage : GlobalValue::ExternalLinkage);
}

}  // namespace heddle::compiler::spirv
