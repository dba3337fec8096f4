#include "compiler/lowering/hidden_kernels.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/support/address_space.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/mangling.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

constexpr llvm::StringLiteral kHidden = "heddle-hidden";
constexpr int kEnqueueFailure = -101;

llvm::Function& addHiddenKernel(llvm::Module& program, const llvm::Twine& name,
                                llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::LLVMContext& context = program.getContext();
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false);
  auto* kernel = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, program);
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  kernel->addFnAttr(kHidden);
  kernel->setConvergent();
  kernel->setDoesNotThrow();
  llvm::ReturnInst::Create(context, llvm::BasicBlock::Create(context, "", kernel));
  return *kernel;
}

// The callee stops being a kernel, if it was one.
void appendCall(llvm::Function& kernel, llvm::Function& callee) {
  llvm::IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
  llvm::SmallVector<llvm::Value*> arguments;
  for (auto [given, taken] : llvm::zip(kernel.args(), callee.args())) {
    arguments.push_back(builder.CreateAddrSpaceCast(&given, taken.getType()));
  }
  callee.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  builder.CreateCall(&callee, arguments)->setCallingConv(llvm::CallingConv::SPIR_FUNC);
}

void replaceAddress(llvm::Function& function, std::uint64_t number) {
  auto* bits = llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()), number);
  function.replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(bits, function.getType()),
                             [](llvm::Use& use) {
                               const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
                               return call == nullptr || !call->isCallee(&use);
                             });
}

// The block literal is marked noalias and readonly, so that captured values can stay in registers.
void wrapBlock(llvm::Function& block, std::uint64_t number) {
  llvm::SmallVector<llvm::Type*> parameters(block.getFunctionType()->params());
  parameters[0] = llvm::PointerType::get(block.getContext(), kGlobalSpace);

  llvm::Function& kernel =
      addHiddenKernel(*block.getParent(), "__heddle_block_" + llvm::Twine(number), parameters);
  kernel.addFnAttrs(llvm::AttrBuilder(block.getContext(), block.getAttributes().getFnAttrs()));
  kernel.addParamAttr(0, llvm::Attribute::NoAlias);
  kernel.addParamAttr(0, llvm::Attribute::ReadOnly);
  appendCall(kernel, block);
  replaceAddress(block, number);
}

void wrapBlocks(llvm::Module& program) {
  std::vector<llvm::Function*> blocks;
  for (llvm::Function& function : program) {
    if (isBlockKernel(function)) {
      blocks.push_back(&function);
    } else if (function.getName().contains("_block_invoke")) {
      // A block literal holds its function's address, but nothing uses it: every call is direct.
      replaceAddress(function, 0);
    }
  }
  for (const auto [number, block] : llvm::enumerate(blocks)) {
    wrapBlock(*block, number);
  }
}

// Without -g, OpenCL reports every failed enqueue as CLK_ENQUEUE_FAILURE.
void blurEnqueueErrors(llvm::Module& program) {
  for (llvm::Function& function : program) {
    const std::string_view name = sourceName(function.getName());
    if (!name.starts_with("__enqueue_kernel_") && name != "enqueue_marker") continue;
    if (!function.isDeclaration() || !function.getReturnType()->isIntegerTy(32)) continue;

    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || isDebuggable(*call->getFunction())) continue;

      llvm::IRBuilder<> builder(call->getNextNode());
      llvm::Value* failed = builder.CreateIsNotNull(call);
      llvm::Value* code =
          builder.CreateSelect(failed, builder.getInt32(kEnqueueFailure), builder.getInt32(0));
      call->replaceUsesWithIf(code, [&](llvm::Use& use) { return use.getUser() != failed; });
    }
  }
}

void wrapConstructors(llvm::Module& program) {
  llvm::GlobalVariable* list = program.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return;

  std::multimap<std::uint64_t, llvm::Function*> byPriority;
  for (const llvm::Value* operand : list->getInitializer()->operand_values()) {
    const auto* entry = llvm::cast<llvm::ConstantStruct>(operand);
    byPriority.emplace(llvm::cast<llvm::ConstantInt>(entry->getOperand(0))->getZExtValue(),
                       llvm::cast<llvm::Function>(entry->getOperand(1)));
  }
  list->eraseFromParent();

  llvm::Function& kernel = addHiddenKernel(program, protocol::kInitializerKernel, {});
  for (llvm::Function* constructor : llvm::make_second_range(byPriority)) {
    appendCall(kernel, *constructor);
  }
}

}  // namespace

// Nothing but an enqueue or a query about a block takes the address of a kernel.
bool isBlockKernel(const llvm::Function& function) {
  const auto isPointer = [](const llvm::Type* type) { return type->isPointerTy(); };
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.arg_empty() &&
         llvm::all_of(function.getFunctionType()->params(), isPointer) &&
         function.hasAddressTaken();
}

void makeHiddenKernels(llvm::Module& program) {
  wrapBlocks(program);
  blurEnqueueErrors(program);
  wrapConstructors(program);
}

bool isHiddenKernel(const llvm::Function& kernel) {
  return kernel.hasFnAttribute(kHidden);
}

}  // namespace heddle::compiler
