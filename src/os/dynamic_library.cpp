#include "os/dynamic_library.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

namespace heddle::os {

DynamicLibrary DynamicLibrary::load(const std::string& path) {
  return DynamicLibrary(dlopen(path.c_str(), RTLD_LAZY));
}

DynamicLibrary DynamicLibrary::loadSystemMath() {
  return load(LIBM_SO);
}

const char* DynamicLibrary::pathOfCodeAt(const void* address) {
  Dl_info library{};
  dladdr(address, &library);
  return library.dli_fname;
}

const char* DynamicLibrary::lastError() {
  return dlerror();
}

void* DynamicLibrary::find(const std::string& symbol) const {
  return dlsym(handle_, symbol.c_str());
}

}  // namespace heddle::os
