#include "cli/opencl.h"

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace heddle::cli {

void* findInLoader(const char* name) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_GLOBAL);
  if (loader == nullptr)
    throw std::runtime_error("no ICD loader is installed: libOpenCL.so.1 is missing");
  if (void* function = dlsym(loader, name)) return function;
  throw std::runtime_error("the ICD loader is too old: it lacks " + std::string(name));
}

}  // namespace heddle::cli
