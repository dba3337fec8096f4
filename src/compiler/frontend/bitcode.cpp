#include "compiler/frontend/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/support/build_error.h"

namespace heddle::compiler {

std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bytes, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bytes, "<binary>"}, context);
  if (!module) throw InvalidInput("malformed bitcode: " + llvm::toString(module.takeError()));
  return std::move(*module);
}

std::vector<std::uint8_t> writeBitcode(const llvm::Module& module) {
  // This omits the symbol table, which only linkers read.
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

void requireValid(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) throw InvalidInput("malformed module: " + faults);
}

}  // namespace heddle::compiler
