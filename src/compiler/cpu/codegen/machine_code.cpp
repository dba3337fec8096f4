#include "compiler/cpu/codegen/machine_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/wide_integers.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// These flags are set for every build, because LLD resets them each time it runs.
void setFlags(Module& module) {
  auto& flags = cl::getRegisteredOptions();
  // The instruction scheduler compares all pairs among this many memory accesses.
  flags["dag-maps-huge-region"]->addOccurrence(0, "", "100");
  // A few conditional branches are predicted better than one indirect jump.
  flags["min-jump-table-entries"]->addOccurrence(0, "", "16");
  // After this copies a jump table's block, the zero extension of the index may get lost.
  flags["disable-early-taildup"]->addOccurrence(0, "", "true");
  const bool hasManyLoops = any_of(module, [](const Function& function) {
    return !function.empty() && countLoops(function) > kMaxAnalyzedLoops;
  });
  flags["disable-lsr"]->addOccurrence(0, "", hasManyLoops ? "true" : "false");
  // In code for a debugger, AArch64's quick selector leaves registers undefined.
  if (module.getTargetTriple().isAArch64()) flags["fast-isel"]->addOccurrence(0, "", "false");
  expandWideIntegersInline();
}

ObjectFile generate(Module& module, TargetMachine& machine) {
  ObjectFile object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return object;
}

// Assigns each function to a piece, and returns the number of pieces. Variables are in piece 0.
std::size_t dealOut(const Module& module, DenseMap<const GlobalValue*, std::size_t>& pieces) {
  const std::size_t size = std::max(kMinPieceSize, module.getInstructionCount() / kMaxPieces);
  std::size_t count = 1;
  std::size_t filled = 0;
  for (const Function& function : module) {
    if (filled >= size && function.getInstructionCount() >= kMinPieceSize / 10) {
      ++count;
      filled = 0;
    }
    pieces[&function] = count - 1;
    filled += function.getInstructionCount();
  }
  return count;
}

// A variable may have no name, or that of a function which the back end calls, such as memcpy.
void renameLocalVariables(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasLocalLinkage()) variable.setName("data." + variable.getName());
  }
}

// Gives local symbols hidden visibility, so that the pieces can reach them and nothing else can.
void shareLocalSymbols(Module& module) {
  for (GlobalValue& symbol : module.global_values()) {
    if (!symbol.hasLocalLinkage()) continue;
    // The linker would take what follows an @ for a version.
    symbol.setName(join(split(symbol.getName(), '@'), "$at$"));
    symbol.setLinkage(GlobalValue::ExternalLinkage);
    symbol.setVisibility(GlobalValue::HiddenVisibility);
  }
}

// Compiles one piece, and returns an empty object if LLVM reports an error. An LLVMContext is not
// thread-safe, so the piece is copied into a new one through bitcode.
ObjectFile generateApart(StringRef bitcode, TargetMachine& machine) {
  LLVMContext context;
  context.setDiagnosticHandlerCallBack([](const DiagnosticInfo*, void*) {});
  const auto piece = cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, ""), context));
  ObjectFile object = generate(*piece, machine);
  if (context.getDiagHandlerPtr()->HasErrors) object.clear();
  return object;
}

}  // namespace

std::vector<ObjectFile> generateObjects(Module& module, const Target& target) {
  setFlags(module);
  renameLocalVariables(module);
  DenseMap<const GlobalValue*, std::size_t> pieces;
  std::vector<ObjectFile> objects(dealOut(module, pieces));
  const bool isForDebugger = !module.debug_compile_units().empty();
  if (objects.size() == 1 || isForDebugger) return {generate(module, target.machine())};

  shareLocalSymbols(module);
  DefaultThreadPool threads;
  for (const std::size_t index : seq(objects.size())) {
    ValueToValueMapTy copies;
    const auto isInPiece = [&](const GlobalValue* symbol) {
      return pieces.lookup(symbol) == index;
    };
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(*CloneModule(module, copies, isInPiece), stream);
    threads.async([&object = objects[index], bitcode = std::move(bitcode),
                   machine = std::shared_ptr(target.newMachine())] {
      object = generateApart(bitcode, *machine);
    });
  }
  threads.wait();

  // If a piece failed, compile again in the build's own context, which puts the error into the log.
  if (is_contained(objects, "")) return {generate(module, target.machine())};
  return objects;
}

}  // namespace heddle::compiler
