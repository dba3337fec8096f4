#include "compiler/lowering/link_builtins.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "compiler/lowering/builtin_library.h"
#include "compiler/lowering/generated_builtins.h"
#include "compiler/lowering/handle_types.h"
#include "compiler/support/build_error.h"
#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

using llvm::Function;
using llvm::Type;
using llvm::Value;

// These prefixes are explained in builtins/library.h.
constexpr std::string_view kRelaxedPrefix = "__relaxed_";
constexpr std::string_view kComponentPrefix = "__component_";
constexpr std::string_view kCastPrefix = "__heddle_cast";

// A library function, and how often one call invokes it: once, or once for each vector component.
struct Implementation {
  LibraryFunction function;
  unsigned components = 1;
};

bool allowsApproximation(const Function& declaration) {
  return llvm::all_of(declaration.users(), [](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::FPMathOperator>(user);
    return call && call->hasApproxFunc();
  });
}

std::optional<Implementation> findImplementation(const Function& declaration,
                                                 const std::string& family = "") {
  const auto exact = findBuiltin(family + declaration.getName().str());
  auto parameters = parameterTypes(declaration.getName());
  if (!parameters) return exact ? std::optional<Implementation>({*exact}) : std::nullopt;

  const std::string name = family + std::string(sourceName(declaration.getName()));
  const bool relaxed = allowsApproximation(declaration);
  const auto find = [&](std::string_view prefix = "") {
    return findBuiltin(std::string(prefix) + name, *parameters);
  };

  auto function = relaxed ? find(kRelaxedPrefix) : std::nullopt;
  if (!function) function = exact ? exact : find();
  if (function) return Implementation{*function};

  unsigned components = 1;
  for (ParameterType& parameter : *parameters) {
    components = std::max(components, std::exchange(parameter.components, 1));
  }
  if (components == 1) return std::nullopt;

  function = find(kComponentPrefix);
  if (!function && relaxed) function = find(kRelaxedPrefix);
  if (!function) function = find();
  return function ? std::optional<Implementation>({*function, components}) : std::nullopt;
}

bool canCoerce(Type* from, Type* to) {
  if (from == to || (from->isIntOrPtrTy() && to->isIntOrPtrTy())) return true;
  return from->isFPOrFPVectorTy() && to->isFPOrFPVectorTy() &&
         from->getWithNewType(to->getScalarType()) == to;
}

Value* coerce(llvm::IRBuilder<>& builder, Value* value, Type* to) {
  Type* from = value->getType();
  if (from == to) return value;
  if (from->isFPOrFPVectorTy()) return builder.CreateFPCast(value, to);
  if (from->isPointerTy() && to->isPointerTy()) return builder.CreateAddrSpaceCast(value, to);
  if (from->isPointerTy() || to->isPointerTy()) return builder.CreateBitOrPointerCast(value, to);
  return builder.CreateIntCast(value, to, /*isSigned=*/!from->isIntegerTy(1));
}

// A declaration can have any type, whatever its name promises.
bool canForward(llvm::FunctionType* from, llvm::FunctionType* to, unsigned components) {
  const auto part = [&](Type* type) {
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector && vector->getNumElements() == components ? vector->getElementType() : type;
  };
  if (from->getNumParams() != to->getNumParams()) return false;
  if (components > 1 && part(from->getReturnType()) == from->getReturnType()) return false;

  return canCoerce(to->getReturnType(), part(from->getReturnType())) &&
         llvm::all_of_zip(from->params(), to->params(),
                          [&](Type* given, Type* taken) { return canCoerce(part(given), taken); });
}

Value* call(llvm::IRBuilder<>& builder, llvm::FunctionCallee callee,
            llvm::ArrayRef<Value*> arguments, Type* resultType) {
  llvm::SmallVector<Value*> coerced;
  for (auto [argument, type] : llvm::zip(arguments, callee.getFunctionType()->params())) {
    coerced.push_back(coerce(builder, argument, type));
  }
  llvm::CallInst* result = builder.CreateCall(callee, coerced);
  result->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return coerce(builder, result, resultType);
}

void forwardWhole(Function& function, llvm::FunctionCallee callee) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  const llvm::SmallVector<Value*> arguments(llvm::make_pointer_range(function.args()));
  Value* result = call(builder, callee, arguments, function.getReturnType());
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
}

void forwardComponents(Function& function, llvm::FunctionCallee callee, unsigned components,
                       std::span<const ParameterType> parameters) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  Value* result = llvm::PoisonValue::get(function.getReturnType());

  for (unsigned i = 0; i < components; ++i) {
    llvm::SmallVector<Value*> arguments;
    for (auto [argument, parameter] : llvm::zip(function.args(), parameters)) {
      Value* part = &argument;
      if (part->getType()->isVectorTy()) {
        part = builder.CreateExtractElement(part, i);
      } else if (part->getType()->isPointerTy() && parameter.components > 1) {
        part = builder.CreateInBoundsPtrAdd(part, builder.getInt64(i * parameter.bits / 8));
      }
      arguments.push_back(part);
    }
    Value* component = call(builder, callee, arguments, result->getType()->getScalarType());
    result = builder.CreateInsertElement(result, component, i);
  }
  builder.CreateRet(result);
}

void defineCast(Function& function) {
  Type* to = function.getReturnType();
  if (function.arg_size() != 1 || !canCoerce(function.getArg(0)->getType(), to)) return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  builder.CreateRet(coerce(builder, function.getArg(0), to));
}

// Defines the declarations that the module has now. The linked code may bring new declarations,
// which take another round.
class LinkRound {
 public:
  LinkRound(llvm::Module& program, std::string_view family) : program_(program), family_(family) {}

  // Returns whether anything was linked from the library.
  bool run() {
    std::vector<std::pair<Function*, Implementation>> calls;
    for (Function& function : program_) {
      if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;

      if (sourceName(function.getName()).starts_with(kCastPrefix)) {
        defineCast(function);
      } else if (!generateBuiltin(function)) {
        auto found = family_.empty() ? std::nullopt : findImplementation(function, family_);
        if (!found) found = findImplementation(function);
        if (found && canForward(function.getFunctionType(), typeOf(*found), found->components)) {
          calls.emplace_back(&function, *found);
        }
      }
    }

    // The declarations become forwarding functions, and give up their names to the library's.
    for (auto& [function, implementation] : calls) {
      function->setName(function->getName() + ".forward");
    }
    for (auto& [function, implementation] : calls) {
      forward(*function, implementation);
    }
    if (calls.empty()) return false;

    llvm::Linker linker(program_);
    for (auto& [bitcode, part] : parts_) {
      if (linker.linkInModule(std::move(part), llvm::Linker::LinkOnlyNeeded)) {
        throw BuildError("the program clashes with the built-in library");
      }
    }
    return true;
  }

 private:
  llvm::Module& load(std::string_view bitcode) {
    std::unique_ptr<llvm::Module>& part = parts_[bitcode.data()];
    if (part) return *part;

    part = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "builtins"}, program_.getContext()));
    part->setTargetTriple(program_.getTargetTriple());
    part->setDataLayout(program_.getDataLayout());
    for (llvm::NamedMDNode& node : llvm::make_early_inc_range(part->named_metadata())) {
      part->eraseNamedMetadata(&node);
    }
    return *part;
  }

  llvm::FunctionType* typeOf(const Implementation& implementation) {
    const auto& [symbol, bitcode] = implementation.function;
    Type* type = load(bitcode).getNamedValue(symbol)->getValueType();
    return llvm::cast<llvm::FunctionType>(withoutHandles(type));
  }

  void forward(Function& function, const Implementation& implementation) {
    const llvm::FunctionCallee callee =
        program_.getOrInsertFunction(implementation.function.symbol, typeOf(implementation));
    if (implementation.components == 1) {
      forwardWhole(function, callee);
    } else {
      forwardComponents(function, callee, implementation.components,
                        *parameterTypes(function.getName()));
    }
  }

  llvm::Module& program_;
  std::string family_;
  llvm::MapVector<const char*, std::unique_ptr<llvm::Module>> parts_;
};

}  // namespace

void linkBuiltins(llvm::Module& program, std::string_view family) {
  lowerHandleTypes(program);
  expandDoubleToHalf(program);

  // The program's definitions lose their names during linking, so that the library never calls
  // them.
  llvm::MapVector<llvm::GlobalValue*, std::string> own;
  for (llvm::GlobalValue& value : program.global_values()) {
    if (value.isDeclaration() || value.getName().starts_with("llvm.")) continue;
    own[&value] = value.getName();
    value.setName("");
  }

  while (LinkRound(program, family).run()) {
    lowerHandleTypes(program);
  }

  for (llvm::GlobalObject& object : program.global_objects()) {
    if (object.isDeclaration() || object.hasAppendingLinkage() || own.contains(&object)) continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (const auto& [value, name] : own) {
    if (llvm::GlobalValue* namesake = program.getNamedValue(name)) {
      namesake->setName(name + ".builtin");
    }
    value->setName(name);
  }
}

}  // namespace heddle::compiler
