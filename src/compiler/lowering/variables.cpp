#include "compiler/lowering/variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// A comparison does not count. It could only tell two copies apart if an address had been kept.
bool isAddressObserved(const GlobalVariable& constant, const DenseSet<const Function*>& code) {
  SmallSetVector<const Value*, 8> pointers;
  pointers.insert(&constant);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const User* user : pointers[next]->users()) {
      const auto* instruction = dyn_cast<Instruction>(user);
      if (instruction && !code.contains(instruction->getFunction())) continue;

      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user)) {
        pointers.insert(user);
      } else if (!isa<LoadInst, ICmpInst, MemTransferInst>(user)) {
        return true;
      }
    }
  }
  return false;
}

void bindToAddress(GlobalVariable& variable, StringRef symbol, const protocol::VariantT& variant) {
  const auto listed = find(variant.variables, symbol);
  if (listed == variant.variables.end()) return;
  Constant* address =
      ConstantInt::get(Type::getInt64Ty(variable.getContext()),
                       variant.variable_addresses.at(listed - variant.variables.begin()));
  variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(address, variable.getType()));
}

void describeForHost(const GlobalVariable& variable, const std::string& symbol,
                     protocol::ExecutableT& executable) {
  if (!variable.hasAttribute(kHostNameAttribute)) return;
  const StringRef access = variable.getAttribute(kHostAccessAttribute).getValueAsString();
  auto& described =
      *executable.host_variables.emplace_back(std::make_unique<protocol::HostVariableT>());
  described.name = variable.getAttribute(kHostNameAttribute).getValueAsString();
  described.symbol = symbol;
  described.size = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  described.is_readable = access.contains('r');
  described.is_writable = access.contains('w');
}

void expose(GlobalValue& value, protocol::ExecutableT& executable) {
  value.setLinkage(GlobalValue::ExternalLinkage);
  value.setVisibility(GlobalValue::ProtectedVisibility);
  executable.variables.push_back(value.getName().str());
}

}  // namespace

Variables::Variables(Module& program, const protocol::VariantT* variant,
                     protocol::ExecutableT& executable)
    : executable_(executable) {
  for (GlobalVariable& variable : make_early_inc_range(program.globals())) {
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  }
  for (GlobalObject& object : program.global_objects()) {
    if (object.isDeclaration()) continue;
    object.setComdat(nullptr);
    object.setLinkage(GlobalValue::InternalLinkage);
  }

  for (auto [index, variable] : enumerate(program.globals())) {
    if (variable.isDeclaration() || variable.getAddressSpace() == kLocalSpace) continue;
    if (variable.getAddressSpace() == kGlobalSpace) {
      executable.variables_size +=
          program.getDataLayout().getTypeAllocSize(variable.getValueType());
    }
    if (variable.hasAttribute(kOnlyPrintedAttribute)) continue;

    const std::string symbol = "heddle$variable$" + std::to_string(index);
    if (variant != nullptr) {
      bindToAddress(variable, symbol, *variant);
    } else if (variable.isConstant() || variable.getAddressSpace() != kGlobalSpace) {
      constants_.emplace_back(&variable, symbol);
    } else {
      describeForHost(variable, symbol, executable);
      variable.setName(symbol);
      expose(variable, executable);
    }
  }
}

void Variables::shareObservedConstants(std::span<Function* const> kernels) {
  DenseSet<const Function*> code(from_range, kernels);
  for (const Function* kernel : kernels) {
    code.insert_range(realCallees(*kernel));
  }

  for (const auto& [constant, symbol] : constants_) {
    constant->removeDeadConstantUsers();
    // Export an alias, since the reports of checked mode use the constant's own name.
    if (isAddressObserved(*constant, code))
      expose(*GlobalAlias::create(symbol, constant), executable_);
  }
}

SmallVector<GlobalVariable*> localVariablesOf(Function& kernel) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    if (variable.getAddressSpace() != kLocalSpace) continue;
    convertUsersOfConstantsToInstructions({&variable}, &kernel);
    const bool used = any_of(variable.users(), [&](const User* user) {
      return isa<Instruction>(user) && cast<Instruction>(user)->getFunction() == &kernel;
    });
    if (used) variables.push_back(&variable);
  }
  return variables;
}

void initializeLocalVariables(Function& kernel) {
  const auto isInitialized = [](const GlobalVariable& variable) {
    return variable.getAddressSpace() == kLocalSpace && variable.hasInitializer() &&
           !isa<UndefValue>(variable.getInitializer());
  };
  Module& program = *kernel.getParent();
  if (none_of(program.globals(), isInitialized)) return;
  SetVector<GlobalVariable*> variables;
  const auto addUsedVariables = [&] {
    for (GlobalVariable* variable : localVariablesOf(kernel)) {
      if (isInitialized(*variable)) variables.insert(variable);
    }
  };
  addUsedVariables();
  if (variables.empty()) return;

  IRBuilder<> builder(kernel.getContext());
  builder.SetInsertPointPastAllocas(&kernel);
  const auto call = [&](StringRef primitive, Type* result) {
    auto* callee = cast<Function>(program.getOrInsertFunction(primitive, result).getCallee());
    callee->setCallingConv(CallingConv::SPIR_FUNC);
    if (result->isVoidTy()) callee->setConvergent();
    CallInst* instruction = builder.CreateCall(callee);
    instruction->setCallingConv(CallingConv::SPIR_FUNC);
    return instruction;
  };
  Value* isFirst = builder.CreateIsNull(call("__heddle_local_linear_id", builder.getInt32Ty()));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(isFirst, call("__heddle_barrier", builder.getVoidTy()), false));
  for (std::size_t index = 0; index < variables.size();) {
    GlobalVariable* variable = variables[index++];
    if (variable->getInitializer()->isNullValue()) {
      builder.CreateMemSet(variable, builder.getInt8(0),
                           program.getDataLayout().getTypeAllocSize(variable->getValueType()),
                           variable->getAlign());
    } else {
      builder.CreateStore(variable->getInitializer(), variable);
      // The value may be the address of another.
      addUsedVariables();
    }
  }
}

void requireVariables(const Module& program) {
  for (const GlobalVariable& variable : program.globals()) {
    // A back end may declare the local memory that a launch gives it.
    if (variable.isDeclaration() && variable.isConstantUsed() &&
        variable.getAddressSpace() != kLocalSpace) {
      throw BuildError("undefined variable '" + variable.getName().str() + "'");
    }
  }
}

void checkConstantsFit(const Module& program, std::uint64_t limit) {
  std::uint64_t size = 0;
  for (const GlobalVariable& variable : program.globals()) {
    // Literals and the initial values of private arrays are the compiler's own choice.
    if (variable.getAddressSpace() == kConstantSpace && !variable.hasPrivateLinkage() &&
        !all_of(variable.users(), IsaPred<MemTransferInst>))
      size += program.getDataLayout().getTypeAllocSize(variable.getValueType());
  }
  if (size > limit) {
    throw BuildError(
        formatv("the program's constants take {0} bytes, and the device has {1}", size, limit)
            .str());
  }
}

}  // namespace heddle::compiler
