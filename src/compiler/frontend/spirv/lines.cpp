#include "compiler/frontend/spirv/lines.h"

#include <llvm/Demangle/Demangle.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

namespace heddle::compiler::spirv {

std::string instructionSetOf(const Index& index, const Instruction& instruction) {
  return index.definition(instruction[0], instruction, spv::OpExtInstImport).text(0);
}

bool isNonSemantic(std::string_view set) {
  return set.starts_with("NonSemantic.") || set == "OpenCL.DebugInfo.100" || set == "DebugInfo" ||
         set == "SPIRV.debug";
}

Lines::Lines(Translation& translation) : translation_(translation), debug_(translation.module) {
  const auto code =
      translation.index.instructions().drop_front(translation.index.declarations().size());
  const std::optional<Place> first = firstPlaceIn(code);
  if (!first) return;

  unit_ = debug_.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_OpenCL),
                                   fileOf(first->file, code.front()), "SPIR-V", false, "", 0, "",
                                   translation.options.isForDebugger
                                       ? llvm::DICompileUnit::FullDebug
                                       : llvm::DICompileUnit::LineTablesOnly);
  translation.module.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                                   llvm::DEBUG_METADATA_VERSION);
}

std::optional<Lines::Place> Lines::placeSetBy(const Instruction& instruction) {
  if (instruction.opcode == spv::OpNoLine) return Place();
  if (instruction.opcode == spv::OpLine)
    return Place{instruction[0], instruction[1], instruction[2]};

  const Index& index = translation_.index;
  if (instruction.opcode != spv::OpExtInst ||
      !instructionSetOf(index, instruction).starts_with("NonSemantic.Shader.DebugInfo."))
    return std::nullopt;
  if (instruction[1] == NonSemanticShaderDebugInfo100DebugNoLine) return Place();
  if (instruction[1] != NonSemanticShaderDebugInfo100DebugLine) return std::nullopt;

  // DPC++ names the file itself here, and not its DebugSource.
  const Instruction& source = index.definition(instruction[2], instruction);
  return Place{source.opcode == spv::OpString ? source.result : source[2],
               static_cast<unsigned>(translation_.numberOf(instruction[3], instruction)),
               static_cast<unsigned>(translation_.numberOf(instruction[5], instruction))};
}

std::optional<Lines::Place> Lines::firstPlaceIn(llvm::ArrayRef<Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    const std::optional<Place> place = placeSetBy(instruction);
    if (place && place->file != 0 && place->line != 0) return place;
  }
  return std::nullopt;
}

llvm::DIFile* Lines::fileOf(Id name, const Instruction& user) {
  const std::string path = translation_.index.definition(name, user, spv::OpString).text(0);
  return debug_.createFile(path.empty() ? "<source>" : path, "");
}

void Lines::enterFunction(llvm::Function& function, const Instruction& header) {
  if (unit_ == nullptr) return;
  const std::optional<Place> first = firstPlaceIn(translation_.index.contentsOf(header));
  llvm::DIFile* file = first ? fileOf(first->file, header) : unit_->getFile();
  const unsigned line = first ? first->line : 0;

  function_ = debug_.createFunction(
      file, llvm::demangle(translation_.index.name(header.result)), "", file, line,
      debug_.createSubroutineType(debug_.getOrCreateTypeArray({nullptr})), line,
      first ? llvm::DINode::FlagZero : llvm::DINode::FlagArtificial,
      llvm::DISubprogram::SPFlagDefinition);
  function.setSubprogram(function_);
  enterBlock();
}

void Lines::enterBlock() {
  if (function_ == nullptr) return;
  translation_.builder.SetCurrentDebugLocation(
      llvm::DILocation::get(function_->getContext(), 0, 0, function_));
}

bool Lines::note(const Instruction& instruction) {
  const std::optional<Place> place = placeSetBy(instruction);
  if (!place) return false;
  enterBlock();
  if (function_ == nullptr || place->file == 0) return true;

  llvm::DIFile* file = fileOf(place->file, instruction);
  llvm::DILocalScope* scope = function_;
  if (file != function_->getFile()) scope = debug_.createLexicalBlockFile(function_, file);
  translation_.builder.SetCurrentDebugLocation(
      llvm::DILocation::get(scope->getContext(), place->line, place->column, scope));
  return true;
}

void Lines::finish() {
  if (unit_ != nullptr) debug_.finalize();
}

}  // namespace heddle::compiler::spirv
