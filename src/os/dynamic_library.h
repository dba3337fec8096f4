#pragma once

#include <string>

namespace heddle::os {

// A shared library that the system's dynamic linker has loaded. It is never unloaded.
class DynamicLibrary {
 public:
  DynamicLibrary() = default;

  // The result converts to false if the library cannot be loaded.
  static DynamicLibrary load(const std::string& path);

  // The C library's math functions. Its other functions can be found through this too.
  static DynamicLibrary loadSystemMath();

  // The path under which the library or program with that address was loaded.
  static const char* pathOfCodeAt(const void* address);

  // Why this thread's last `load` or `find` failed.
  static const char* lastError();

  explicit operator bool() const { return handle_ != nullptr; }

  // Looks in this library and in those that it needs. Returns null if none has the symbol.
  void* find(const std::string& symbol) const;

 private:
  explicit DynamicLibrary(void* handle) : handle_(handle) {}

  void* handle_ = nullptr;
};

}  // namespace heddle::os
