#include "cpu/loader.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "runtime/descriptor.h"
#include "runtime/error.h"
#include "runtime/installation.h"
#include "runtime/threads.h"
#include "runtime/tool_files.h"

namespace heddle::cpu {
namespace {

using runtime::Descriptor;
using runtime::fail;

// dlopen takes a path that it has seen before for the same object, and descriptors' numbers recur.
// So the path spells the file's inode, which is unique while it is mapped, in steps that go
// nowhere.
std::string uniquePath(const Descriptor& file, const std::string& process) {
  struct stat status{};
  fstat(file.number(), &status);

  std::string path = "/proc/" + process + "/fd/";
  for (ino_t bits = status.st_ino; bits != 0; bits >>= 1) {
    path += (bits & 1) != 0 ? "./" : "/";
  }
  return path + std::to_string(file.number());
}

// perf reads symbols after the program has ended, so it needs a file that stays. It sets this
// variable for the programs that it starts.
void* loadForPerf(std::span<const std::uint8_t> elf) {
  if (secure_getenv("PERF_BUILDID_DIR") == nullptr) return nullptr;
  const std::string path =
      runtime::writeDebugFile(runtime::format("kernels-{}-{}.so", gettid(), runtime::now()), elf);
  return path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

class SharedObject final : public runtime::LoadedCode {
 public:
  SharedObject(std::span<const std::uint8_t> elf, bool forDebugger) {
    library_.reset(loadForPerf(elf));
    if (library_) return;

    Descriptor file(memfd_create("heddle-kernels", MFD_CLOEXEC));
    if (!file || !file.writeFile(elf)) {
      fail(CL_OUT_OF_RESOURCES, "cannot make a file for the code: {}", runtime::systemReason());
    }

    const std::string path = uniquePath(file, forDebugger ? std::to_string(getpid()) : "self");
    library_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!library_) fail(CL_OUT_OF_RESOURCES, "cannot load the code: {}", dlerror());

    // A debugger opens the path from its own process, whenever it attaches.
    if (forDebugger) file_ = std::move(file);
  }

  void* address(const std::string& symbol) const override {
    void* address = dlsym(library_.get(), symbol.c_str());
    runtime::require(address != nullptr, CL_INVALID_BINARY, "the code lacks the symbol {}", symbol);
    return address;
  }

 private:
  Descriptor file_;
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, dlclose};
};

}  // namespace

std::unique_ptr<runtime::LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf,
                                                      bool forDebugger) {
  // The tarball brings the math library along, in a place where the system does not look.
  [[maybe_unused]] static void* const bundled =
      dlopen(runtime::companionPath("libsleef.so.3").c_str(), RTLD_LAZY);
  return std::make_unique<SharedObject>(elf, forDebugger);
}

}  // namespace heddle::cpu
