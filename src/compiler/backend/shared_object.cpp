#include "compiler/backend/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <lld/Common/Driver.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <sys/mman.h>

#include <set>
#include <system_error>

#include "compiler/backend/target.h"
#include "compiler/build_error.h"

LLD_HAS_DRIVER(elf)

namespace heddle::compiler {
namespace {

using namespace llvm;

SmallString<0> generateCode(Module& module, const Target& target) {
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  target.machine().addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return object;
}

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

std::set<std::string> neededLibraries(StringRef object) {
  const auto file = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(object, "")));
  std::set<std::string> libraries;
  for (const object::SymbolRef symbol : file->symbols()) {
    const StringRef name = cantFail(symbol.getName());
    const bool undefined = (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
    if (undefined && !name.empty() && name != "_GLOBAL_OFFSET_TABLE_") {
      libraries.insert(providerOf(name.str()));
    }
  }
  return libraries;
}

}  // namespace

std::vector<std::uint8_t> emitSharedObject(Module& module, const Target& target) {
  const SmallString<0> object = generateCode(module, target);
  const std::set<std::string> libraries = neededLibraries(object);

  const int descriptor = memfd_create("kernels.o", MFD_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  raw_fd_ostream file(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  file << object;
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);

  std::vector<const char*> arguments{"ld.lld",      "-shared", "-Bsymbolic",
                                     "--threads=1", "-znow",   "--eh-frame-hdr",
                                     "-o",          "-",       path.c_str()};
  for (const std::string& library : libraries) {
    arguments.push_back(library.c_str());
  }

  std::string image;
  std::string errors;
  raw_string_ostream imageStream(image);
  raw_string_ostream errorStream(errors);
  if (lld::lldMain(arguments, imageStream, errorStream, {{lld::Gnu, &lld::elf::link}}).retCode) {
    throw BuildError(errors);
  }
  return {image.begin(), image.end()};
}

}  // namespace heddle::compiler
