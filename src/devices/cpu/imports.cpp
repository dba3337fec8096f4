#include "devices/cpu/imports.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

#include <mutex>

#include "runtime/error.h"
#include "runtime/installation.h"

namespace heddle::cpu {
namespace {

constexpr const char* kSleef = "libsleef.so.3";

// A fork in the middle of dlopen would leave the child's dynamic linker locked.
constinit std::mutex importMutex;

[[gnu::constructor]] void keepForksOutOfDlopen() {
  const auto unlock = [] { importMutex.unlock(); };
  pthread_atfork([] { importMutex.lock(); }, unlock, unlock);
}

// Its handle also leads to libc.
void* const systemMath = dlopen(LIBM_SO, RTLD_LAZY);

// Few programs need it, so it is loaded for the first that does.
void* sleef() {
  static constinit void* library = nullptr;
  const std::scoped_lock lock(importMutex);
  // The tarball brings it along, in a place where the system does not look.
  if (library == nullptr) library = dlopen(runtime::companionPath(kSleef).c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(kSleef, RTLD_LAZY);
  if (library == nullptr) runtime::fail(CL_OUT_OF_RESOURCES, "cannot load {}", dlerror());
  return library;
}

}  // namespace

void* findImport(const std::string& name) {
  void* function = dlsym(name.starts_with("Sleef_") ? sleef() : systemMath, name.c_str());
  if (function == nullptr) runtime::fail(CL_BUILD_PROGRAM_FAILURE, "{}", dlerror());
  return function;
}

}  // namespace heddle::cpu
