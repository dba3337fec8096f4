#include "compiler/cpu/codegen/shared_object.h"

#include <lld/Common/Driver.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "compiler/cpu/codegen/machine_code.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/build_error.h"

LLD_HAS_DRIVER(elf)

namespace heddle::compiler {
namespace {

using namespace llvm;

// The names of the runtime's functions, such as __truncdfhf2, all start with two underscores.
bool callsCompilerRuntime(StringRef bytes) {
  const auto file = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
  return any_of(file->symbols(), [](const object::SymbolRef& symbol) {
    return (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0 &&
           cantFail(symbol.getName()).starts_with("__");
  });
}

// LLD reads and writes only files. An in-memory file needs no folder, and vanishes with the
// process.
class MemoryFile {
 public:
  MemoryFile()
      : descriptor_(memfd_create("heddle", MFD_CLOEXEC)),
        stream_(descriptor_, /*shouldClose=*/true, /*unbuffered=*/true),
        path_("/proc/self/fd/" + std::to_string(descriptor_)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }

  int descriptor() const { return descriptor_; }
  const char* path() const { return path_.c_str(); }
  void write(StringRef bytes) { stream_ << bytes; }
  std::vector<std::uint8_t> read() const {
    const auto content = cantFail(errorOrToExpected(MemoryBuffer::getFile(path_)));
    return {content->getBufferStart(), content->getBufferEnd()};
  }

 private:
  int descriptor_;
  raw_fd_ostream stream_;
  std::string path_;
};

}  // namespace

std::vector<std::uint8_t> emitSharedObject(Module& module, const Target& target) {
  const std::vector<ObjectFile> objects = generateObjects(module, target);
  SmallVector<StringRef> contents(objects.begin(), objects.end());
  if (!target.runtimeLibrary().empty() && any_of(contents, callsCompilerRuntime))
    contents.push_back(target.runtimeLibrary());
  std::vector<MemoryFile> inputs(contents.size());
  const MemoryFile output;

  std::vector<const char*> arguments{"ld.lld", "-shared",        "-Bsymbolic", "--threads=1",
                                     "-znow",  "--eh-frame-hdr", "-o",         "-"};
  // A process may have only so many mappings. With these flags an object takes one, or two if it
  // has variables or imports.
  arguments.insert(arguments.end(), {"--no-rosegment", "-zrodynamic", "-znorelro"});
  // The loader needs relocations to adjust debug information to the code's load address.
  if (!module.debug_compile_units().empty()) arguments.push_back("--emit-relocs");
  for (auto [input, content] : zip_equal(inputs, contents)) {
    input.write(content);
    arguments.push_back(input.path());
  }

  // Redirect standard output, since for any other output LLD needs a folder for a temporary file.
  outs().flush();
  const int standardOutput = dup(STDOUT_FILENO);
  dup2(output.descriptor(), STDOUT_FILENO);
  std::string errors;
  raw_string_ostream stream(errors);
  const lld::Result result = lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}});
  dup2(standardOutput, STDOUT_FILENO);
  close(standardOutput);

  if (result.retCode != 0) throw BuildError(errors);
  return output.read();
}

}  // namespace heddle::compiler
