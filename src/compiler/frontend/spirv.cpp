#include "compiler/frontend/spirv.h"

#include <llvm/IR/Module.h>
#include <spirv/unified1/OpenCL.std.h>

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/foreign_module.h"
#include "compiler/frontend/refusals.h"
#include "compiler/frontend/spirv_dot_products.h"
#include "compiler/frontend/spirv_simplifier.h"
#include "compiler/frontend/subprocess.h"
#include "protocol/spirv.h"

namespace heddle::compiler {
namespace {

using protocol::SpirvInstruction;
using protocol::SpirvModule;

// Hides printf from the validator. Debian 12's release rejects a format string that is a pointer to
// an array, which newer producers write.
SpirvModule withoutPrintf(SpirvModule module) {
  std::uint32_t standardSet = 0;
  for (auto& [opcode, operands] : module.instructions) {
    if (opcode == spv::OpExtInstImport && operands.size() == 4 &&
        std::memcmp(&operands[1], "OpenCL.std", 11) == 0) {
      standardSet = operands[0];
    } else if (opcode == spv::OpExtInst && operands.size() > 4 && operands[2] == standardSet &&
               operands[3] == OpenCLLIB::Printf) {
      opcode = spv::OpUndef;
      operands.resize(2);
    }
  }
  return module;
}

void validate(const SpirvModule& module) {
  std::string complaints;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { complaints.append(message).append("\n"); });
  if (!tools.Validate(withoutPrintf(module).words()))
    throw InvalidInput("invalid SPIR-V: " + complaints);

  for (const auto& [opcode, operands] : module.instructions) {
    if (opcode != spv::OpMemoryModel) continue;
    if (operands[0] != spv::AddressingModelPhysical64 || operands[1] != spv::MemoryModelOpenCL) {
      throw InvalidInput("the SPIR-V module must have the memory model Physical64 OpenCL");
    }
  }
}

// Writes each value of the request into the module, as the default of its specialization constant.
void specialize(SpirvModule& module, const protocol::RequestT& request) {
  std::map<std::uint32_t, std::span<const std::uint8_t>> values;
  for (const auto& constant : request.specialization_constants) {
    if (!constant->value.empty()) values[constant->id] = constant->value;
  }

  const auto ids = module.specializationIds();
  for (auto& [opcode, operands] : module.instructions) {
    if (opcode < spv::OpSpecConstantTrue || opcode > spv::OpSpecConstant) continue;
    const auto id = ids.find(operands[1]);
    if (id == ids.end() || !values.contains(id->second)) continue;

    const std::span<const std::uint8_t> value = values[id->second];
    if (opcode == spv::OpSpecConstant) {
      const std::span<std::uint32_t> literal = std::span(operands).subspan(2);
      std::ranges::fill(literal, 0);
      std::memcpy(literal.data(), value.data(), std::min(value.size(), literal.size_bytes()));
    } else {
      opcode = value[0] != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    }
  }
}

void setArgumentText(llvm::Function& kernel, llvm::StringRef key, unsigned index,
                     llvm::StringRef text) {
  const llvm::MDNode* node = kernel.getMetadata(key);
  if (node == nullptr || index >= node->getNumOperands()) return;
  llvm::SmallVector<llvm::Metadata*> texts(node->operands());
  texts[index] = llvm::MDString::get(kernel.getContext(), text);
  kernel.setMetadata(key, llvm::MDNode::get(kernel.getContext(), texts));
}

// The translator describes a pipe as a pointer to char, and misnames a queue.
void describeHandle(llvm::Function& kernel, unsigned index, const SpirvInstruction& type) {
  if (type.opcode == spv::OpTypeQueue) {
    setArgumentText(kernel, "kernel_arg_type", index, "queue_t");
    setArgumentText(kernel, "kernel_arg_base_type", index, "queue_t");
  } else if (type.opcode == spv::OpTypePipe) {
    const bool reads = type.operands[1] == spv::AccessQualifierReadOnly;
    setArgumentText(kernel, "kernel_arg_type_qual", index, "pipe");
    setArgumentText(kernel, "kernel_arg_access_qual", index, reads ? "read_only" : "write_only");
  }
}

void describeHandleArguments(const SpirvModule& source, llvm::Module& module) {
  std::multimap<std::uint32_t, llvm::Function*> kernels;
  std::map<std::uint32_t, const SpirvInstruction*> types;

  for (const SpirvInstruction& instruction : source.instructions) {
    const auto& [opcode, operands] = instruction;
    if (opcode == spv::OpEntryPoint) {
      llvm::Function* kernel = module.getFunction(reinterpret_cast<const char*>(&operands[2]));
      if (kernel != nullptr) kernels.emplace(operands[1], kernel);
    } else if (opcode >= spv::OpTypeVoid && opcode <= spv::OpTypePipe) {
      types[operands[0]] = &instruction;
    } else if (opcode == spv::OpFunction) {
      const auto parameters = llvm::ArrayRef(types.at(operands[3])->operands).drop_front(2);
      for (const auto& [id, kernel] : llvm::make_range(kernels.equal_range(operands[1]))) {
        for (const auto [index, type] : llvm::enumerate(parameters)) {
          if (types.contains(type)) describeHandle(*kernel, index, *types[type]);
        }
      }
    }
  }
}

std::string runTranslator(const std::string& path, const SpirvModule& module) {
  if (path.empty()) throw BuildError("SPIR-V needs the program llvm-spirv, which is not installed");

  const std::vector<std::uint32_t> words = module.words();
  SubprocessResult result =
      runSubprocess({path, "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md",
                     "/proc/self/fd/0", "-o", "-"},
                    std::as_bytes(std::span(words)));
  if (!result.succeeded) {
    throw BuildError(path + " cannot translate this module; a newer llvm-spirv may\n" +
                     result.errors);
  }
  return std::move(result.output);
}

}  // namespace

std::unique_ptr<llvm::Module> translateSpirv(std::span<const std::uint8_t> bytes,
                                             llvm::LLVMContext& context,
                                             const protocol::RequestT& request) {
  std::optional<SpirvModule> source = SpirvModule::parse(bytes);
  if (!source) throw InvalidInput("invalid SPIR-V: not a header followed by whole instructions");
  validate(*source);
  specialize(*source, request);
  simplifySpirv(*source);

  auto module = readBitcode(runTranslator(request.spirv_translator, *source), context);
  describeHandleArguments(*source, *module);
  defineDotProducts(*module);
  adoptForeignModule(*module);
  return module;
}

}  // namespace heddle::compiler
