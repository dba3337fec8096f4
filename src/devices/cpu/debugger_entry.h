// Shows loaded code to a debugger, through the "JIT Compilation Interface" of gdb's manual: a list
// of ELF files in the process's memory, which the debugger reads when it attaches or is signalled.
#pragma once

#include <cstdint>
#include <vector>

namespace heddle::cpu {

// The manual's `jit_code_entry`.
struct JitCodeEntry {
  JitCodeEntry* next = nullptr;
  JitCodeEntry* previous = nullptr;
  const std::uint8_t* file = nullptr;
  std::uint64_t fileSize = 0;
};

// Keeps a file on that list for as long as it lives.
class DebuggerEntry {
 public:
  // `elf` is a shared object that has been loaded at `base`.
  DebuggerEntry(std::vector<std::uint8_t> elf, std::uint64_t base);
  DebuggerEntry(const DebuggerEntry&) = delete;
  ~DebuggerEntry();

 private:
  std::vector<std::uint8_t> elf_;
  JitCodeEntry entry_;
};

}  // namespace heddle::cpu
