#include "compiler/frontend/spirv_input.h"

#include <llvm/IR/Module.h>

#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/foreign_module.h"
#include "compiler/frontend/recorded_options.h"
#include "compiler/frontend/spirv/reader.h"

namespace heddle::compiler {

std::unique_ptr<llvm::Module> readSpirv(std::span<const std::uint8_t> bytes,
                                        llvm::LLVMContext& context,
                                        const protocol::RequestT& request) {
  spirv::Options options{.isForDebugger = hasOption(request, "-g")};
  for (const auto& constant : request.specialization_constants) {
    options.specializations[constant->id] = constant->value;
  }

  auto module = std::make_unique<llvm::Module>("<spirv>", context);
  setClangsTarget(*module);
  for (const auto& [name, body] : spirv::read(bytes, options, *module)) {
    defineKernel(*body, name);
  }
  copyGenericArguments(*module);
  requireValid(*module);
  return module;
}

}  // namespace heddle::compiler
