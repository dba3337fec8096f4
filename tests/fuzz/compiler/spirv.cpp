// The SPIR-V reader refuses a module, or makes valid IR of it.
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "../fuzz.h"
#include "compiler/frontend/spirv/reader.h"
#include "compiler/support/build_error.h"

using namespace heddle;

// LLVM's headers would poison memory that its uninstrumented code then hands out.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allow_user_poisoning=0";
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  llvm::LLVMContext context;
  llvm::Module module("fuzzed", context);
  try {
    compiler::spirv::read({data, size}, {}, module);
    fuzz::expect(!llvm::verifyModule(module, &llvm::errs()));
  } catch (const compiler::BuildError& refusal) {
    fuzz::expect(*refusal.what() != '\0');
  }
  return 0;
}
