#include "compiler/frontend/foreign_module.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/handle_casts.h"
#include "compiler/frontend/kernels.h"
#include "compiler/lowering/annotations.h"
#include "compiler/support/address_space.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler {
namespace {

// Clang splits a kernel into an entry stub and a body that other kernels can call. This prefix
// names the body.
constexpr llvm::StringLiteral kBodyPrefix = "__clang_ocl_kern_imp_";

// Clang's leaves out i128, which the devices align to 16 bytes.
constexpr llvm::StringLiteral kClangDataLayout =
    "e-i64:64-i128:128-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-"
    "G1";

void retarget(llvm::Module& module) {
  if (module.getTargetTriple().getArch() != llvm::Triple::spir64) {
    throw InvalidInput("the module is for " + module.getTargetTriple().str() +
                       ", but the device is spir64, with 64-bit addresses");
  }
  setClangsTarget(module);

  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) {
    if (!node.getName().starts_with("llvm.")) module.eraseNamedMetadata(&node);
  }
  // Some have forms that LLVM 22 rejects.
  dropAnnotations(module);
}

// Older producers call barriers without `convergent`, and say that image reads touch no memory.
void normalizeCalls(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
    instruction.setMetadata(llvm::LLVMContext::MD_tbaa_struct, nullptr);

    if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      // LLVM 22 allows lifetime markers only on an alloca.
      if (intrinsic->isLifetimeStartOrEnd() &&
          !llvm::isa<llvm::AllocaInst>(intrinsic->getArgOperand(0)))
        intrinsic->eraseFromParent();
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
      call->removeFnAttr(llvm::Attribute::Memory);
    }
  }
  function.removeFnAttr(llvm::Attribute::Memory);
  function.setConvergent();
}

llvm::Type* parameterType(const llvm::Argument& parameter) {
  llvm::LLVMContext& context = parameter.getContext();
  if (parameter.hasByValAttr() || !parameter.getType()->isIntOrPtrTy()) return parameter.getType();
  if (argumentText(parameter, "kernel_arg_type_qual").contains("pipe")) {
    return llvm::TargetExtType::get(context, "spirv.Pipe", {}, {0});
  }

  const llvm::StringRef name = argumentText(parameter, "kernel_arg_base_type");
  if (name == "sampler_t") return llvm::TargetExtType::get(context, "spirv.Sampler");
  if (name == "queue_t") return llvm::TargetExtType::get(context, "spirv.Queue");
  if (parameter.getType()->isPointerTy() && name.starts_with("image") && name.ends_with("_t")) {
    return llvm::TargetExtType::get(context, "spirv.Image", {llvm::Type::getVoidTy(context)},
                                    {0, 0, 0, 0, 0, 0, 0});
  }
  return parameter.getType();
}

void copyGenericArgumentsOf(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    llvm::Type* type = parameter.getParamByValType();
    if (type == nullptr || parameter.getType()->getPointerAddressSpace() == kPrivateSpace) continue;
    if (parameter.getType()->getPointerAddressSpace() != kGenericSpace)
      throw InvalidInput("a copy that is passed by value must be in private or generic memory");

    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
        call->removeParamAttr(parameter.getArgNo(), llvm::Attribute::ByVal);
    }
    parameter.removeAttr(llvm::Attribute::ByVal);
    if (function.isDeclaration()) continue;

    llvm::IRBuilder<> builder(&function.front().front());
    llvm::AllocaInst* copy = builder.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(builder.CreateAddrSpaceCast(copy, parameter.getType()));
    builder.CreateMemCpy(copy, copy->getAlign(), &parameter, llvm::Align(),
                         function.getDataLayout().getTypeAllocSize(type));
  }
}

bool isKernel(const llvm::GlobalValue* symbol) {
  const auto* function = llvm::dyn_cast_if_present<llvm::Function>(symbol);
  return function != nullptr && function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

}  // namespace

void setClangsTarget(llvm::Module& module) {
  module.setTargetTriple(llvm::Triple("spir64"));
  module.setDataLayout(kClangDataLayout);
}

void makeWayForKernels(llvm::Module& library, const llvm::Module& user) {
  for (llvm::GlobalObject& object : library.global_objects()) {
    const std::string bodyName = (kBodyPrefix + object.getName()).str();
    const llvm::GlobalValue* body = user.getNamedValue(bodyName);
    const llvm::GlobalValue* kernel = user.getNamedValue(object.getName());
    if (!isKernel(kernel) || kernel->isDeclaration() || isKernel(&object)) continue;
    if (llvm::isa<llvm::GlobalVariable>(object) ||
        (!object.isDeclaration() &&
         (body == nullptr || body->isDeclaration() || body->hasLocalLinkage())))
      object.setName(bodyName);
  }
}

void defineKernel(llvm::Function& body, const std::string& name) {
  if (llvm::GlobalValue* namesake = body.getParent()->getNamedValue(name))
    namesake->setName(kBodyPrefix + name);

  const auto types = llvm::to_vector(llvm::map_range(body.args(), parameterType));
  llvm::IRBuilder<> builder(body.getContext());
  auto* kernel = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), types, false),
                                        llvm::GlobalValue::ExternalLinkage, name, body.getParent());
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  kernel->setAttributes(body.getAttributes());
  kernel->copyMetadata(&body, 0);
  kernel->setSubprogram(nullptr);

  builder.SetInsertPoint(llvm::BasicBlock::Create(body.getContext(), "", kernel));
  llvm::SmallVector<llvm::Value*> arguments;
  for (auto [given, taken] : llvm::zip(kernel->args(), body.args())) {
    if (given.getType() == taken.getType()) {
      arguments.push_back(&given);
    } else {
      kernel->setAttributes(
          kernel->getAttributes().removeParamAttributes(body.getContext(), given.getArgNo()));
      arguments.push_back(handleBits(builder, &given, taken.getType()));
    }
  }
  llvm::CallInst* call = builder.CreateCall(&body, arguments);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  call->setAttributes(body.getAttributes().removeFnAttributes(body.getContext()));
  builder.CreateRetVoid();

  // Enqueuing a block takes the address of its kernel, not that of the body.
  body.replaceUsesWithIf(kernel,
                         [](llvm::Use& use) { return !llvm::isa<llvm::CallInst>(use.getUser()); });
}

void callBodiesOfKernels(llvm::Module& program) {
  for (llvm::Function& kernel : program) {
    if (kernel.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    llvm::Function* body = program.getFunction((kBodyPrefix + kernel.getName()).str());
    if (body == nullptr || body->isDeclaration() || body->hasLocalLinkage()) continue;
    kernel.replaceUsesWithIf(body, [](const llvm::Use& use) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
      return call != nullptr && call->isCallee(&use);
    });
  }
}

void copyGenericArguments(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!isKernel(&function)) copyGenericArgumentsOf(function);
  }
}

void adoptForeignModule(llvm::Module& module) {
  retarget(module);

  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) kernels.push_back(&function);
    function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
    normalizeCalls(function);
  }
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isIntrinsic() && function.use_empty()) function.eraseFromParent();
  }
  requireValid(module);

  for (llvm::Function* body : kernels) {
    const std::string name = body->getName().str();
    body->setName(kBodyPrefix + name);
    if (!body->isDeclaration()) defineKernel(*body, name);
  }
  copyGenericArguments(module);
}

}  // namespace heddle::compiler
