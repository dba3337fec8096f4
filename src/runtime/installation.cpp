#include "runtime/installation.h"

#include <dlfcn.h>

#include <filesystem>

namespace heddle::runtime {
namespace {

std::string findFolder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&findFolder), &library);
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path() / "heddle/";
}

// Found as the library loads, since its own path may be relative to the directory of that moment.
const std::string& folder = *new std::string(findFolder());

}  // namespace

std::string companionPath(const char* name) {
  return folder + name;
}

}  // namespace heddle::runtime
