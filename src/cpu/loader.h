#pragma once

#include "runtime/device.h"

namespace heddle::cpu {

// Loads an ELF shared object from memory, so that no folder has to be writable or executable.
std::unique_ptr<runtime::LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf,
                                                      bool forDebugger);

}  // namespace heddle::cpu
