#include "runtime/installation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <filesystem>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

std::string findFolder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&findFolder), &library);
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path() / "heddle/";
}

// Keeps a file's content after it has lost its name. One mapped page does that, and unlike a
// descriptor it is nothing that the application would close.
class PinnedFile {
 public:
  explicit PinnedFile(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return;
    identity_ = file.identity();
    size_ = lseek(file.number(), 0, SEEK_END);
    firstPage_ = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.number(), 0);
  }

  bool isGoneFrom(const std::string& path) const {
    if (firstPage_ == MAP_FAILED) return false;
    struct stat status{};
    return stat(path.c_str(), &status) != 0 ||
           FileIdentity(status.st_dev, status.st_ino) != identity_;
  }

  bool copyTo(const Descriptor& file) const {
    // With an old size of 0, this maps the same file a second time.
    void* content = mremap(firstPage_, 0, size_, MREMAP_MAYMOVE);
    if (content == MAP_FAILED) return false;
    const bool isCopied = file.writeFile({static_cast<const std::uint8_t*>(content), size_});
    munmap(content, size_);
    return isCopied;
  }

 private:
  FileIdentity identity_;
  std::size_t size_ = 0;
  void* firstPage_ = MAP_FAILED;
};

// Found as the library loads, since its own path may be relative to the directory of that moment.
const std::string& folder = *new std::string(findFolder());
const PinnedFile ownCompiler(compilerPath());

}  // namespace

std::string companionPath(const char* name) {
  return folder + name;
}

std::string compilerPath() {
  return companionPath("heddle-compiler");
}

Descriptor copyOfReplacedCompiler() {
  if (!ownCompiler.isGoneFrom(compilerPath())) return {};

  Descriptor copy(memfd_create("heddle-compiler", MFD_CLOEXEC));
  if (!copy || !ownCompiler.copyTo(copy)) {
    fail(CL_OUT_OF_RESOURCES, "{} has been replaced, and the old one cannot be copied: {}",
         compilerPath(), systemReason());
  }
  return copy;
}

}  // namespace heddle::runtime
