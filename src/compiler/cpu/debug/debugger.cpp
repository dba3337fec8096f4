#include "compiler/cpu/debug/debugger.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include "compiler/cpu/workgroup/group_loops.h"
#include "compiler/support/address_space.h"
#include "compiler/support/debug_info.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kAnnouncement = "heddle.frame";
constexpr StringLiteral kStringSourceName = "<source>";
constexpr StringLiteral kStandInName = "program.cl";

// A CPU has one address space, and gdb does not know the DWARF operation that selects one.
DIExpression* withoutAddressSpace(const DIExpression* expression) {
  // The prefix is "constu SPACE, swap, xderef". LLVM's extractAddressClass loses what follows it.
  const ArrayRef<std::uint64_t> elements = expression->getElements();
  const bool namesSpace = elements.size() >= 4 && elements[0] == dwarf::DW_OP_constu &&
                          elements[3] == dwarf::DW_OP_xderef;
  return DIExpression::get(expression->getContext(), elements.drop_front(namesSpace ? 4 : 0));
}

void nameStringSources(Module& program, const std::string& directory,
                       protocol::ExecutableT& executable) {
  DebugInfoFinder finder;
  finder.processModule(program);
  SmallVector<DIFile*> files;
  for (const DIScope* scope :
       concat<const DIScope* const>(to_vector_of<const DIScope*>(finder.compile_units()),
                                    to_vector_of<const DIScope*>(finder.subprograms()))) {
    DIFile* file = scope->getFile();
    const bool isString = file && file->getFilename().ends_with(kStringSourceName);
    if (isString && file->getSource() && !is_contained(files, file)) files.push_back(file);
  }

  for (DIFile* file : files) {
    auto& source = executable.sources.emplace_back(std::make_unique<protocol::SourceFileT>());
    source->text = *file->getSource();
    source->name = utohexstr(xxh3_64bits(source->text), true) + "/" + kStandInName.str();
    file->replaceOperandWith(0,
                             MDString::get(program.getContext(), directory + "/" + source->name));
  }
}

// Clang moves the body of a kernel to a function of another name. This gives the body the kernel's
// name in the debug information.
void hideStub(Function& body) {
  StringRef name = body.getName();
  DISubprogram* subprogram = body.getSubprogram();
  if (subprogram == nullptr || !name.consume_front("__clang_ocl_kern_imp_")) return;

  constexpr unsigned kNameOperand = 2;
  subprogram->replaceOperandWith(kNameOperand, MDString::get(body.getContext(), name));
  subprogram->replaceLinkageName(nullptr);
  if (Function* stub = body.getParent()->getFunction(name)) stripDebugInfo(*stub);
}

void wrap(Function& kernel) {
  Module& program = *kernel.getParent();
  Function* outer = Function::Create(kernel.getFunctionType(), kernel.getLinkage(), "", &program);
  outer->copyAttributesFrom(&kernel);
  outer->takeName(&kernel);

  DICompileUnit* unit = *program.debug_compile_units_begin();
  DIBuilder debug(program, false, unit);
  DISubprogram* subprogram = debug.createFunction(
      unit->getFile(), (outer->getName() + ".groups").str(), "", unit->getFile(), 0,
      debug.createSubroutineType(debug.getOrCreateTypeArray({nullptr})), 0, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition);
  debug.finalizeSubprogram(subprogram);
  outer->setSubprogram(subprogram);

  IRBuilder<> builder(BasicBlock::Create(program.getContext(), "", outer));
  builder.SetCurrentDebugLocation(DILocation::get(program.getContext(), 0, 0, subprogram));
  CallInst* call =
      builder.CreateCall(&kernel, to_vector_of<Value*>(make_pointer_range(outer->args())));
  call->setAttributes(kernel.getAttributes().removeFnAttributes(program.getContext()));
  builder.CreateRetVoid();
}

// Returns one location in each inlined copy of each function in the kernel.
SmallVector<const DILocation*> inlinedFunctions(Function& kernel) {
  MapVector<std::pair<DISubprogram*, DILocation*>, const DILocation*> found;
  for (const Instruction& instruction : instructions(kernel)) {
    for (const DILocation* at = instruction.getDebugLoc(); at && at->getInlinedAt();
         at = at->getInlinedAt()) {
      DISubprogram* function = at->getScope()->getSubprogram();
      found[{function, at->getInlinedAt()}] =
          DILocation::get(kernel.getContext(), 0, 0, function, at->getInlinedAt());
    }
  }
  return to_vector(make_second_range(found));
}

}  // namespace

void prepareForDebugger(Module& program, const std::string& directory,
                        protocol::ExecutableT& executable) {
  if (!directory.empty()) nameStringSources(program, directory, executable);

  // Variables in local memory get new descriptions later, since they do not stay globals.
  SmallVector<DIGlobalVariableExpression*> local;
  for (GlobalVariable& variable : program.globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    for (DIGlobalVariableExpression* description : descriptions) {
      if (variable.getAddressSpace() == kLocalSpace) local.push_back(description);
      description->replaceOperandWith(1, withoutAddressSpace(description->getExpression()));
    }
  }
  for (DICompileUnit* unit : program.debug_compile_units()) {
    const auto others = make_filter_range(unit->getGlobalVariables(), [&](auto* description) {
      return !is_contained(local, description);
    });
    unit->replaceGlobalVariables(
        MDTuple::get(program.getContext(), to_vector_of<Metadata*>(others)));
  }

  for (Function& function : program) {
    if (function.getSubprogram() != nullptr) function.addFnAttr(kForDebuggerAttribute);
    hideStub(function);
  }
  for (const auto& description : executable.kernels) {
    Function& kernel = *program.getFunction(description->name);
    kernel.addFnAttr(kForDebuggerAttribute);
    wrap(kernel);
  }
}

DebugFrame::DebugFrame(Function& kernel) : subprogram_(kernel.getSubprogram()) {
  kernel.setSubprogram(nullptr);
  collectVariables(kernel);
  addIdsAndLocalMemory(kernel);
  mergeStorage(kernel);
}

void DebugFrame::collectVariables(Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  for (Instruction& instruction : instructions(kernel)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (!record.isDbgDeclare() || record.getAddress() == nullptr) continue;
      APInt offset(64, 0);
      Value* base = record.getAddress()->stripAndAccumulateConstantOffsets(layout, offset, true);
      if (auto* storage = dyn_cast<AllocaInst>(base); storage && storage->isStaticAlloca()) {
        variables_.push_back({record.getVariable(), withoutAddressSpace(record.getExpression()),
                              record.getDebugLoc(), storage, offset.getZExtValue()});
      }
    }
    instruction.dropDbgRecords();
  }
}

void DebugFrame::addIdsAndLocalMemory(Function& kernel) {
  Module& program = *kernel.getParent();
  const SmallVector<const DILocation*> functions = inlinedFunctions(kernel);
  DIBuilder debug(program, false, subprogram_->getUnit());
  IRBuilder<> builder(&kernel.front(), kernel.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});

  const auto newStorage = [&](Type* type) {
    return new AllocaInst(type, 0, "", kernel.front().begin());
  };
  const auto add = [&](const DILocation* function, StringRef name, DIType* type,
                       AllocaInst* storage, DIExpression* path) {
    variables_.push_back(
        {debug.createAutoVariable(function->getScope(), name, function->getFile(), 0, type), path,
         function, storage, 0});
  };

  // The ids are named after the built-in functions, so that they hide no variable of the program.
  Type* word = builder.getInt64Ty();
  DIType* triple =
      debug.createArrayType(3 * 64, 0, debug.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
                            debug.getOrCreateArray({debug.getOrCreateSubrange(0, 3)}));
  for (const std::string id : {"global_id", "local_id", "group_id"}) {
    AllocaInst* storage = newStorage(ArrayType::get(word, 3));
    const FunctionCallee primitive =
        program.getOrInsertFunction("__heddle_" + id, word, builder.getInt32Ty());
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      builder.CreateStore(builder.CreateCall(primitive, builder.getInt32(dimension)),
                          builder.CreateConstGEP1_32(word, storage, dimension));
    }
    for (const DILocation* function : functions) {
      add(function, "get_" + id, triple, storage, debug.createExpression());
    }
  }

  for (GlobalVariable& variable : program.globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    if (variable.getAddressSpace() != kLocalSpace || descriptions.empty()) continue;

    const DIGlobalVariable& declared = *descriptions.front()->getVariable();
    for (const DILocation* function : functions) {
      if (function->getScope() != declared.getScope()) continue;
      AllocaInst* storage = newStorage(variable.getType());
      builder.CreateStore(&variable, storage);
      add(function, declared.getName(), declared.getType(), storage,
          debug.createExpression({dwarf::DW_OP_deref}));
    }
  }
}

void DebugFrame::mergeStorage(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }

  MapVector<AllocaInst*, std::uint64_t> offsets;
  std::uint64_t size = 0;
  Align alignment;
  for (Variable& variable : variables_) {
    const AllocaInst& storage = *variable.storage;
    if (offsets.try_emplace(variable.storage, alignTo(size, storage.getAlign())).second) {
      size = offsets[variable.storage] + *storage.getAllocationSize(kernel.getDataLayout());
      alignment = std::max(alignment, storage.getAlign());
    }
    variable.offset += offsets[variable.storage];
  }

  IRBuilder<> builder(&kernel.front(), kernel.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  block_ = new AllocaInst(ArrayType::get(builder.getInt8Ty(), size), 0, nullptr, alignment, "frame",
                          kernel.front().begin());
  for (auto [storage, offset] : offsets) {
    storage->replaceAllUsesWith(builder.CreatePtrAdd(block_, builder.getInt64(offset)));
    storage->eraseFromParent();
  }
}

void DebugFrame::placeFirst() {
  block_->moveBefore(block_->getFunction()->front().begin());
  // Let the address escape, so that the block stays contiguous and is not interleaved across lanes.
  IRBuilder<> builder(block_->getNextNode());
  builder.CreatePtrToInt(block_, builder.getInt64Ty());
}

void DebugFrame::announce(const PacketFunctions& packets) {
  SmallVector<Function*> functions{packets.unmasked, packets.masked};
  if (packets.regions) {
    for (const Region& region : packets.regions->regions) {
      functions.push_back(region.function);
    }
  }
  for (Function* function : functions) {
    if (function == nullptr) continue;
    IRBuilder<> builder(&function->front(), function->front().begin());
    builder.SetCurrentDebugLocation({});
    builder.CreateCall(function->getParent()->getOrInsertFunction(
                           kAnnouncement, builder.getVoidTy(), builder.getPtrTy()),
                       function->getArg(kPacketMemory));
  }
}

void DebugFrame::describe(Function& loops) {
  LLVMContext& context = loops.getContext();
  loops.setSubprogram(subprogram_);
  loops.addFnAttr(Attribute::OptimizeNone);
  loops.addFnAttr(Attribute::NoInline);

  auto* slot = new AllocaInst(PointerType::get(context, 0), 0, "", loops.front().begin());
  for (Instruction& instruction : make_early_inc_range(instructions(loops))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr || call->getCalledOperand()->getName() != kAnnouncement) continue;
    IRBuilder<>(call).CreateStore(call->getArgOperand(0), slot, /*isVolatile=*/true);
    call->eraseFromParent();
  }

  for (const Variable& variable : variables_) {
    DIExpression* path =
        DIExpression::prepend(variable.path, DIExpression::DerefBefore, variable.offset);
    loops.front().insertDbgRecordAfter(
        DbgVariableRecord::createDVRDeclare(slot, variable.description, path, variable.location),
        slot);
  }
}

}  // namespace heddle::compiler
