#include "devices/cpu/imports.h"

#include <mutex>

#include "os/dynamic_library.h"
#include "os/fork.h"
#include "runtime/error.h"
#include "runtime/installation.h"

namespace heddle::cpu {
namespace {

using os::DynamicLibrary;

constexpr const char* kSleef = "libsleef.so.3";

// A fork in the middle of dlopen would leave the child's dynamic linker locked.
constinit std::mutex importMutex;

[[gnu::constructor]] void keepForksOutOfDlopen() {
  os::holdAcrossForks<importMutex>();
}

const DynamicLibrary systemMath = DynamicLibrary::loadSystemMath();

// Few programs need SLEEF, so it is loaded for the first that does.
DynamicLibrary sleef() {
  static constinit DynamicLibrary library;
  const std::scoped_lock lock(importMutex);
  // Heddle's tarball has its own copy, in a place where the system does not look.
  if (!library) library = DynamicLibrary::load(runtime::companionPath(kSleef));
  if (!library) library = DynamicLibrary::load(kSleef);
  if (!library) runtime::fail(CL_OUT_OF_RESOURCES, "cannot load {}", DynamicLibrary::lastError());
  return library;
}

}  // namespace

void* findImport(const std::string& name) {
  void* function = (name.starts_with("Sleef_") ? sleef() : systemMath).find(name);
  if (function == nullptr)
    runtime::fail(CL_BUILD_PROGRAM_FAILURE, "{}", DynamicLibrary::lastError());
  return function;
}

}  // namespace heddle::cpu
