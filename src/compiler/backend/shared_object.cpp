#include "compiler/backend/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <lld/Common/Driver.h>
#include <llvm/Object/ObjectFile.h>
#include <sys/mman.h>
#include <unistd.h>

#include <set>
#include <system_error>

#include "compiler/backend/machine_code.h"
#include "compiler/build_error.h"

LLD_HAS_DRIVER(elf)

namespace heddle::compiler {
namespace {

using namespace llvm;

// The path of the library that would satisfy a call to `symbol`.
std::string providerOf(const std::string& symbol) {
  for (const char* name : {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libsleef.so.3"}) {
    void* library = dlopen(name, RTLD_LAZY);
    if (library == nullptr) throw BuildError(dlerror());
    if (dlsym(library, symbol.c_str()) == nullptr) continue;

    link_map* map = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return map->l_name;
  }
  throw BuildError("undefined symbol '" + symbol + "'");
}

std::set<std::string> neededLibraries(ArrayRef<ObjectFile> objects) {
  std::set<std::string> undefined;
  std::set<std::string> defined{"", "_GLOBAL_OFFSET_TABLE_"};
  for (const StringRef bytes : objects) {
    const auto file = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
    for (const object::SymbolRef symbol : file->symbols()) {
      const bool isUndefined = (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
      (isUndefined ? undefined : defined).insert(cantFail(symbol.getName()).str());
    }
  }

  std::set<std::string> libraries;
  for (const std::string& name : undefined) {
    if (!defined.contains(name)) libraries.insert(providerOf(name));
  }
  return libraries;
}

// LLD reads and writes only files. These need no folder, and vanish with the process.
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
  const std::set<std::string> libraries = neededLibraries(objects);
  std::vector<MemoryFile> inputs(objects.size());
  const MemoryFile output;

  std::vector<const char*> arguments{"ld.lld", "-shared",        "-Bsymbolic", "--threads=1",
                                     "-znow",  "--eh-frame-hdr", "-o",         "-"};
  for (auto [input, object] : zip_equal(inputs, objects)) {
    input.write(object);
    arguments.push_back(input.path());
  }
  for (const std::string& library : libraries) {
    arguments.push_back(library.c_str());
  }

  // For any output but the standard one, LLD needs a folder to write a temporary file in.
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
