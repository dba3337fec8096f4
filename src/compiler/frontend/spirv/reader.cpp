#include "compiler/frontend/spirv/reader.h"

#include "compiler/frontend/spirv/entry_points.h"
#include "compiler/frontend/spirv/environment.h"
#include "compiler/frontend/spirv/functions.h"
#include "compiler/frontend/spirv/lines.h"
#include "compiler/frontend/spirv/variables.h"
#include "compiler/support/build_error.h"

namespace heddle::compiler::spirv {
namespace {

bool isConstant(const Instruction& instruction) {
  return instruction.opcode >= spv::OpConstantTrue && instruction.opcode <= spv::OpSpecConstantOp;
}

// In the module's order, so that the recursion into operands stays shallow.
void translateDeclarations(Translation& translation) {
  for (const Instruction& instruction : translation.index.declarations()) {
    if (Types::isDeclaredBy(instruction.opcode)) {
      translation.types.get(instruction.result, instruction);
    } else if (isConstant(instruction) || isVariable(instruction)) {
      translation.constantOf(instruction.result, instruction);
    } else if (!findName("Op", instruction.opcode)) {
      instruction.fail("there is no such instruction");
    }
  }
}

// Names that mean nothing to the linker come last, and so give way to those that do.
void nameInternal(const Index& index, const Instruction& definition, llvm::GlobalObject& object) {
  const std::string name = index.name(definition.result);
  if (!object.hasName() && !name.starts_with("llvm.") &&
      name.find("__heddle_") == std::string::npos)
    object.setName(name);
}

}  // namespace

std::vector<EntryPoint> read(std::span<const std::uint8_t> bytes, const Options& options,
                             llvm::Module& module) {
  const std::optional<protocol::SpirvModule> source = protocol::SpirvModule::parse(bytes);
  if (!source) throw InvalidInput("invalid SPIR-V: not a header followed by whole instructions");
  const Index index(*source);
  requireEnvironment(*source, index);
  requireSyntax(*source, index);

  Translation translation(index, module, options);
  const auto variables =
      llvm::make_filter_range(index.declarations(), [&](const Instruction& each) {
        return isVariable(each) && index.resolve(each.result) == each.result;
      });
  const auto functions =
      llvm::make_filter_range(index.instructions(), [&](const Instruction& each) {
        return each.opcode == spv::OpFunction && index.resolve(each.result) == each.result;
      });
  translateDeclarations(translation);
  for (const Instruction& variable : variables) {
    initializeVariable(translation, variable);
  }
  for (const Instruction& function : functions) {
    translation.functionOf(function.result, function);
  }

  Lines lines(translation);
  for (const Instruction& function : functions) {
    defineFunction(translation, function, lines);
  }
  lines.finish();
  std::vector<EntryPoint> entryPoints = translateEntryPoints(translation);

  for (const Instruction& function : functions) {
    nameInternal(index, function, translation.functionOf(function.result, function));
  }
  for (const Instruction& variable : variables) {
    llvm::Constant* global = translation.constantOf(variable.result, variable);
    nameInternal(index, variable, *llvm::cast<llvm::GlobalObject>(global));
  }
  for (const Instruction& variable : variables) {
    if (const Instruction* builtIn = index.decoration(variable.result, spv::DecorationBuiltIn))
      replaceBuiltIn(translation, variable, (*builtIn)[2]);
  }
  return entryPoints;
}

}  // namespace heddle::compiler::spirv
