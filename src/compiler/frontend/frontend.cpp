#include "compiler/frontend/frontend.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/empty_assembly.h"
#include "compiler/frontend/foreign_module.h"
#include "compiler/frontend/opencl_c.h"
#include "compiler/frontend/recorded_options.h"
#include "compiler/frontend/spir.h"
#include "compiler/frontend/spirv_input.h"
#include "compiler/support/build_error.h"
#include "protocol/limits.h"

namespace heddle::compiler {
namespace {

// Leaves inlining decisions to the pipeline. A C99 inline definition becomes internal, since there
// may be no external definition.
void allowInlining(llvm::Module& module) {
  for (llvm::Function& function : module) {
    // At -O0 a producer marks every function noinline, which is not the programmer's wish.
    if (function.hasOptNone()) function.removeFnAttr(llvm::Attribute::NoInline);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    if (function.hasAvailableExternallyLinkage()) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }

    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        call->removeFnAttr(llvm::Attribute::NoInline);
      }
    }
  }
}

// Clang exports the kernel of a block, even of one in a static function.
std::unique_ptr<llvm::Module> withInternalBlocks(std::unique_ptr<llvm::Module> module) {
  for (llvm::Function& function : *module) {
    const llvm::StringRef name = function.getName();
    const bool isBlock = (name.starts_with("__") || name.starts_with("_block_invoke")) &&
                         !name.starts_with("__clang_") && name.contains("_block_invoke");
    if (isBlock && !function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  return module;
}

std::unique_ptr<llvm::Module> loadInput(const protocol::InputT& input, llvm::LLVMContext& context,
                                        const protocol::RequestT& request,
                                        protocol::ReplyT& reply) {
  const llvm::StringRef bytes = llvm::toStringRef(input.bytes);
  if (bytes.size() > protocol::kMaxInputSize) {
    throw BuildError("the program is larger than the limit of " +
                     std::to_string(protocol::kMaxInputSize >> 20) + " MiB");
  }

  std::unique_ptr<llvm::Module> module;
  switch (input.kind) {
    case protocol::InputKind::Ir: return readBitcode(bytes, context);
    case protocol::InputKind::Source: module = compileSource(bytes, context, request, reply); break;
    case protocol::InputKind::SpirV: module = readSpirv(input.bytes, context, request); break;
    case protocol::InputKind::Spir: module = readSpir(bytes, context); break;
    default: throw InvalidInput("unknown kind of input");
  }
  if (input.kind != protocol::InputKind::Source) relaxArithmetic(*module, request);
  if (input.kind == protocol::InputKind::SpirV) allowRoundingErrors(*module, request);
  allowInlining(*module);
  replaceEmptyAssembly(*module);
  recordOptions(*module, request);
  return module;
}

}  // namespace

std::unique_ptr<llvm::Module> loadProgram(llvm::LLVMContext& context,
                                          const protocol::RequestT& request,
                                          protocol::ReplyT& reply) {
  if (request.inputs.empty()) throw InvalidInput("there is nothing to build");

  std::vector<std::unique_ptr<llvm::Module>> modules;
  for (const auto& input : request.inputs) {
    modules.push_back(loadInput(*input, context, request, reply));
    for (const auto& earlier : llvm::drop_end(modules)) {
      makeWayForKernels(*earlier, *modules.back());
      makeWayForKernels(*modules.back(), *earlier);
    }
  }

  std::unique_ptr<llvm::Module> program = std::move(modules.front());
  llvm::Linker linker(*program);
  for (auto& module : llvm::drop_begin(modules)) {
    // The linker's own message reaches the log through the context.
    if (linker.linkInModule(withInternalBlocks(std::move(module)))) throw BuildError("");
  }
  if (request.inputs.size() > 1) callBodiesOfKernels(*program);
  return program;
}

}  // namespace heddle::compiler
