// An OpenCL driver that dies as soon as a loader asks it anything.
#include <csignal>

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(
    const char* /*name*/) {
  std::raise(SIGSEGV);
  return nullptr;
}
