#include "compiler/service/build.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <utility>

#include "compiler/cpu/pipeline.h"
#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/frontend.h"
#include "compiler/lowering/hidden_kernels.h"
#include "compiler/lowering/variables.h"
#include "compiler/nvptx/pipeline.h"
#include "compiler/support/build_error.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

using protocol::Status;

// Without a handler, LLVM prints an error and ends the process.
class ErrorsToLog : public llvm::DiagnosticHandler {
 public:
  explicit ErrorsToLog(protocol::ReplyT& reply) : reply_(reply) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error) return true;

    llvm::raw_string_ostream log(reply_.log);
    llvm::DiagnosticPrinterRawOStream printer(log);
    log << "error: ";
    diagnostic.print(printer);
    log << '\n';
    reply_.status = Status::Failure;
    return true;
  }

 private:
  protocol::ReplyT& reply_;
};

// Headers bring many functions that no kernel calls, and each variant would read them again.
void dropUncalled(llvm::Module& program) {
  // The kernel of a block goes with the last function that enqueues it.
  llvm::SmallPtrSet<const llvm::Function*, 16> kernels;
  for (const llvm::Function& function : program) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !isBlockKernel(function))
      kernels.insert(&function);
  }
  for (bool hasDropped = true; std::exchange(hasDropped, false);) {
    for (llvm::Function& function : make_early_inc_range(reverse(program))) {
      function.removeDeadConstantUsers();
      if (!function.use_empty() || kernels.contains(&function)) continue;
      function.eraseFromParent();
      hasDropped = true;
    }
  }
  for (llvm::GlobalVariable& variable : make_early_inc_range(program.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.use_empty() &&
        (variable.isDiscardableIfUnused() || variable.hasWeakODRLinkage()) &&
        !variable.hasAttribute(kHostNameAttribute))
      variable.eraseFromParent();
  }
}

void runBuild(const protocol::RequestT& request, ValueNames names, protocol::ReplyT& reply) {
  llvm::LLVMContext context;
  // Checked mode needs names, because its reports name private variables.
  context.setDiscardValueNames(names == ValueNames::Discard &&
                               request.purpose != protocol::Purpose::Checking);
  context.setDiagnosticHandler(std::make_unique<ErrorsToLog>(reply));

  const std::unique_ptr<llvm::Module> program = loadProgram(context, request, reply);
  if (request.goal == protocol::Goal::Executable && !request.variant) dropUncalled(*program);
  if (!request.variant) reply.ir = writeBitcode(*program);
  if (request.goal != protocol::Goal::Executable) return;

  reply.executable = std::make_unique<protocol::ExecutableT>();
  if (request.isa == protocol::kPtxLevel) return compileToPtx(*program, request, *reply.executable);

  protocol::ExecutableT unchecked;
  if (request.purpose == protocol::Purpose::Checking && !request.variant) {
    protocol::RequestT plain = request;
    plain.purpose = protocol::Purpose::Running;
    compileToNative(*llvm::CloneModule(*program), plain, unchecked);
  }

  compileToNative(*program, request, *reply.executable);
  for (auto [kernel, twin] : llvm::zip(reply.executable->kernels, unchecked.kernels)) {
    kernel->unchecked = std::move(twin);
  }
}

// An empty `reason` means that the error is already in the log.
void fail(protocol::ReplyT& reply, Status status, std::string_view reason) {
  reply.status = status;
  if (reason.empty()) return;
  if (!reason.starts_with("error: ")) reply.log += "error: ";
  reply.log += reason;
  if (!reason.ends_with('\n')) reply.log += '\n';
}

}  // namespace

protocol::ReplyT build(const protocol::RequestT& request, ValueNames names) {
  protocol::ReplyT reply;
  reply.cacheable = true;
  try {
    runBuild(request, names, reply);
  } catch (const InvalidInput& error) {
    fail(reply, Status::InvalidInput, error.what());
  } catch (const InvalidOptions& error) {
    fail(reply, Status::InvalidOptions, error.what());
  } catch (const BuildError& error) {
    fail(reply, Status::Failure, error.what());
  } catch (const std::exception& error) {
    fail(reply, Status::Failure, std::string("internal compiler error: ") + error.what());
  }

  if (reply.status != Status::Success) {
    reply.ir.clear();
    reply.executable.reset();
    reply.cacheable = false;
  }
  return reply;
}

}  // namespace heddle::compiler
