#include "devices/cpu/debugger_entry.h"

#include <cstring>
#include <mutex>

#include "devices/cpu/elf_file.h"
#include "devices/cpu/processor.h"
#include "os/fork.h"

namespace heddle::cpu {

enum class JitAction : std::uint32_t { None, Register, Unregister };

struct JitDescriptor {
  std::uint32_t version = 1;
  JitAction action = JitAction::None;
  JitCodeEntry* relevant = nullptr;
  JitCodeEntry* first = nullptr;
};

// The debugger finds both by name, and keeps a breakpoint in the function.
extern "C" {
[[gnu::used]] constinit JitDescriptor __jit_debug_descriptor;

[[gnu::used, gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}

namespace {

constinit std::mutex debuggerListMutex;

[[gnu::constructor]] void keepListWholeAcrossForks() {
  os::holdAcrossForks<debuggerListMutex>();
}

void tellDebugger(JitAction action, JitCodeEntry& entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_register_code();
}

// The linker keeps the relocations of debug information, which say where that holds addresses.
void rebaseDebugInformation(const ElfFile& file, const Elf64_Shdr& relocations,
                            std::uint64_t base) {
  const Elf64_Shdr& target = file.section(relocations.sh_info);
  if ((target.sh_flags & SHF_ALLOC) != 0) return;

  for (const Elf64_Rela& relocation : file.entries<Elf64_Rela>(relocations)) {
    if (classifyRelocation(ELF64_R_TYPE(relocation.r_info)) != Relocation::Absolute) continue;
    std::uint64_t address = 0;
    const auto place = file.bytes(target.sh_offset + relocation.r_offset, sizeof address);
    std::memcpy(&address, place.data(), sizeof address);
    address += base;
    std::memcpy(place.data(), &address, sizeof address);
  }
}

// The debugger does not relocate such a file, so its addresses must be those of the loaded code.
void rebase(const ElfFile& file, std::uint64_t base) {
  for (Elf64_Phdr& segment : file.segments()) {
    segment.p_vaddr += base;
    segment.p_paddr += base;
  }
  for (Elf64_Shdr& section : file.sections()) {
    if ((section.sh_flags & SHF_ALLOC) != 0) section.sh_addr += base;
    if (section.sh_type == SHT_RELA) rebaseDebugInformation(file, section, base);
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;

    for (Elf64_Sym& symbol : file.entries<Elf64_Sym>(section)) {
      const bool isLoaded = symbol.st_shndx < SHN_LORESERVE &&
                            (file.section(symbol.st_shndx).sh_flags & SHF_ALLOC) != 0;
      if (isLoaded) symbol.st_value += base;
    }
  }
}

}  // namespace

DebuggerEntry::DebuggerEntry(std::vector<std::uint8_t> elf, std::uint64_t base)
    : elf_(std::move(elf)), entry_{.file = elf_.data(), .fileSize = elf_.size()} {
  rebase(ElfFile(elf_), base);

  const std::scoped_lock lock(debuggerListMutex);
  entry_.next = __jit_debug_descriptor.first;
  if (entry_.next != nullptr) entry_.next->previous = &entry_;
  __jit_debug_descriptor.first = &entry_;
  tellDebugger(JitAction::Register, entry_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(debuggerListMutex);
  (entry_.previous ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
  if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
  tellDebugger(JitAction::Unregister, entry_);
}

}  // namespace heddle::cpu
