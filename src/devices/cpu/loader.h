// Maps and relocates the compiler's shared objects, which have no constructors, thread-local data
// or lazy binding.
//
// The system's dynamic linker is not involved. It needs a path, searches all loaded objects for
// each new one, and holds locks that a fork leaves locked.
#pragma once

#include "runtime/device.h"

namespace heddle::cpu {

// No folder has to be writable or executable, and no descriptor stays open.
std::unique_ptr<runtime::LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf,
                                                      bool forDebugger);

}  // namespace heddle::cpu
