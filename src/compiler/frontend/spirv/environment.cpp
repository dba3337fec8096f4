#include "compiler/frontend/spirv/environment.h"

#include <llvm/ADT/STLExtras.h>
#include <spirv-tools/libspirv.h>

#include "compiler/support/build_error.h"
#include "protocol/features.h"
#include "protocol/spirv_features.h"

namespace heddle::compiler::spirv {
namespace {

// Producers write source languages and sets of debug instructions that need no capability, and that
// the grammar lacks all the same. An OpNop may stand for the continuation of a composite.
bool mayBeNewer(const Instruction& instruction) {
  return llvm::is_contained<unsigned>({spv::OpNop, spv::OpSource, spv::OpExtInstImport,
                                       spv::OpExtInst, newer::OpExtInstWithForwardRefsKHR},
                                      instruction.opcode);
}

}  // namespace

void requireEnvironment(const protocol::SpirvModule& module, const Index& index) {
  const unsigned major = module.header[1] >> 16;
  const unsigned minor = (module.header[1] >> 8) & 0xFF;
  if (major != 1 || minor > protocol::kSpirvVersions.back().minor) {
    throw BuildError(
        ("SPIR-V " + llvm::Twine(major) + "." + llvm::Twine(minor) + " is not supported").str());
  }

  const protocol::SpirvFeatures accepted = protocol::acceptedSpirv();
  std::string missing;
  bool hasMemoryModel = false;
  for (const Instruction& instruction : index.declarations()) {
    if (instruction.opcode == spv::OpCapability) {
      if (!llvm::is_contained(accepted.capabilities, instruction[0]))
        missing += ", capability " + nameOf("Capability", instruction[0]);
    } else if (instruction.opcode == spv::OpExtension) {
      if (!llvm::is_contained(accepted.extensions, instruction.text(0)))
        missing += ", extension " + instruction.text(0);
    } else if (instruction.opcode == spv::OpMemoryModel) {
      hasMemoryModel = instruction[0] == spv::AddressingModelPhysical64 &&
                       instruction[1] == spv::MemoryModelOpenCL;
    }
  }
  if (!missing.empty())
    throw BuildError("the SPIR-V module needs what the device lacks:" + missing.substr(1));
  if (!hasMemoryModel)
    throw InvalidInput("invalid SPIR-V: OpMemoryModel must be Physical64 OpenCL");
}

void requireSyntax(const protocol::SpirvModule& module, const Index& index) {
  std::vector<std::uint32_t> words = module.header;
  const auto append = [&](unsigned opcode, llvm::ArrayRef<std::uint32_t> operands) {
    words.push_back(((operands.size() + 1) << spv::WordCountShift) | opcode);
    llvm::append_range(words, operands);
  };
  for (const auto& [given, instruction] : llvm::zip(module.instructions, index.instructions())) {
    if (given.opcode == spv::OpCapability && !findName("Capability", instruction[0])) return;

    const std::size_t end = words.size() + 1 + given.operands.size();
    if (!mayBeNewer(instruction)) {
      append(given.opcode, given.operands);
    } else if (instruction.type != 0) {
      append(spv::OpUndef, {instruction.type, instruction.result});
    }
    // The parser's messages count words.
    while (words.size() < end)
      append(spv::OpNop, {});
  }

  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  spvBinaryParse(context.get(), nullptr, words.data(), words.size(), nullptr, nullptr, &diagnostic);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> complaint(
      diagnostic, spvDiagnosticDestroy);
  if (complaint) throw InvalidInput(std::string("invalid SPIR-V: ") + complaint->error);
}

}  // namespace heddle::compiler::spirv
