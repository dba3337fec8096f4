// Maps and relocates the compiler's shared objects, which have no constructors, thread-local data
// or lazy binding.
//
// The system's dynamic linker is not involved. It needs a path, searches all loaded objects for
// each new one, and holds locks that a fork leaves locked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace heddle::cpu {

// Native code, ready to be called.
class LoadedCode {
 public:
  virtual ~LoadedCode() = default;

  // Throws if there is no such symbol.
  virtual void* address(const std::string& symbol) const = 0;

  // Where its code, constants and variables lie.
  virtual std::span<const std::byte> memory() const = 0;
};

// No folder has to be writable or executable, and no descriptor stays open.
std::unique_ptr<LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf, bool forDebugger);

}  // namespace heddle::cpu
