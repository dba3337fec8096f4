#include "compiler/service/disassembler.h"

#include <llvm-c/Disassembler.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Format.h>

#include <array>

#include "compiler/cpu/target/target.h"

namespace heddle::compiler {
namespace {

using llvm::cantFail;

void listInstructions(LLVMDisasmContextRef context, llvm::StringRef code, std::uint64_t address,
                      llvm::raw_ostream& listing) {
  while (!code.empty()) {
    std::array<char, 256> text{"\t(unknown)"};
    const std::size_t size = std::max<std::size_t>(
        1, LLVMDisasmInstruction(context, const_cast<std::uint8_t*>(code.bytes_begin()),
                                 code.size(), address, text.data(), text.size()));
    listing << llvm::format("%8lx:", address) << text.data() << '\n';
    code = code.drop_front(size);
    address += size;
  }
}

}  // namespace

std::string disassemble(std::span<const std::uint8_t> elf) {
  const llvm::MemoryBufferRef bytes(llvm::toStringRef({elf.data(), elf.size()}), "");
  const auto file = cantFail(llvm::object::ObjectFile::createObjectFile(bytes));

  initializeDisassemblers();
  const llvm::Triple triple = file->makeTriple();
  const std::unique_ptr<void, decltype(&LLVMDisasmDispose)> context(
      LLVMCreateDisasmCPUFeatures(triple.str().c_str(), "", triple.isAArch64() ? "+all" : "",
                                  nullptr, 0, nullptr, nullptr),
      LLVMDisasmDispose);

  std::string text;
  llvm::raw_string_ostream listing(text);
  for (const llvm::object::ELFSymbolRef symbol : file->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_FUNC || symbol.getSize() == 0) continue;

    const auto section = cantFail(symbol.getSection());
    const std::uint64_t address = cantFail(symbol.getAddress());
    listing << cantFail(symbol.getName()) << ":\n";
    listInstructions(
        context.get(),
        cantFail(section->getContents()).substr(address - section->getAddress(), symbol.getSize()),
        address, listing);
  }
  return text;
}

}  // namespace heddle::compiler
