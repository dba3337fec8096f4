#include "runtime/installation.h"

#include <filesystem>

#include "os/dynamic_library.h"
#include "os/error.h"
#include "os/pinned_file.h"
#include "runtime/error.h"

namespace heddle::runtime {
namespace {

std::string findFolder() {
  const char* library = os::DynamicLibrary::pathOfCodeAt(reinterpret_cast<void*>(&findFolder));
  std::error_code ignored;
  return std::filesystem::canonical(library, ignored).parent_path() / "heddle/";
}

// The folder is found as the library loads, since the library's path may be relative to the working
// directory of that moment.
const std::string& folder = *new std::string(findFolder());
const os::PinnedFile ownCompiler(compilerPath());

}  // namespace

std::string companionPath(const char* name) {
  return folder + name;
}

std::string compilerPath() {
  return companionPath("heddle-compiler");
}

os::File copyOfReplacedCompiler() {
  if (!ownCompiler.isGoneFrom(compilerPath())) return {};

  os::File copy = os::File::createInMemory("heddle-compiler");
  if (!copy || !ownCompiler.copyTo(copy)) {
    fail(CL_OUT_OF_RESOURCES, "{} has been replaced, and the old one cannot be copied: {}",
         compilerPath(), os::systemReason());
  }
  return copy;
}

}  // namespace heddle::runtime
