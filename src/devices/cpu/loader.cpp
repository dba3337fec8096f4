#include "devices/cpu/loader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "devices/cpu/debugger_entry.h"
#include "devices/cpu/elf_file.h"
#include "devices/cpu/imports.h"
#include "devices/cpu/processor.h"
#include "os/error.h"
#include "os/file.h"
#include "os/mapping.h"
#include "os/threads.h"
#include "runtime/tool_files.h"

namespace heddle::cpu {
namespace {

// Far more than there is, and small enough that no sum overflows.
constexpr std::uint64_t kMaxImageSize = std::uint64_t{1} << 46;

void requireLoaded(bool condition) {
  if (condition) return;
  runtime::fail(CL_OUT_OF_RESOURCES, "cannot load the code: {}", os::systemReason());
}

// perf reads symbols after the program has ended, so it needs a file that stays. It sets this
// variable for the programs that it starts.
os::File fileForPerf(std::span<const std::uint8_t> elf) {
  if (secure_getenv("PERF_BUILDID_DIR") == nullptr) return {};
  const std::string path =
      runtime::writeDebugFile(runtime::format("kernels-{}-{}.so", os::threadId(), os::now()), elf);
  return os::mayMapAsCode(path) ? os::File::openToRead(path) : os::File();
}

// Code is mapped from a file, since a hardened process may not execute memory that it has written.
os::File fileOf(std::span<const std::uint8_t> elf) {
  if (os::File file = fileForPerf(elf)) return file;
  os::File file = os::File::createInMemory("heddle-kernels");
  requireLoaded(file && file.write(elf));
  return file;
}

// Reserves the addresses for all segments of a file, with room to align them.
class AddressRange {
 public:
  explicit AddressRange(const ElfFile& file) {
    std::uint64_t size = 0;
    std::uint64_t alignment = os::pageSize();
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      requireWellFormed(std::max(segment.p_vaddr, segment.p_memsz) < kMaxImageSize);
      size = std::max(size, segment.p_vaddr + segment.p_memsz);
    }
    // A segment's own alignment is for the largest pages of its architecture, and costs mappings.
    for (const Elf64_Shdr& section : file.sections()) {
      requireWellFormed(section.sh_addralign < kMaxImageSize);
      alignment = std::max(alignment, std::bit_ceil(section.sh_addralign));
    }

    mapping_ = os::Mapping(size + alignment - os::pageSize(), os::Mapping::Kind::Reserved);
    requireLoaded(static_cast<bool>(mapping_));
    origin_ = mapping_.alignedOffset(alignment);
  }

  // Where the file's address 0 lies.
  std::uint64_t base() const { return reinterpret_cast<std::uint64_t>(mapping_.data()) + origin_; }
  void* at(std::uint64_t address) const { return reinterpret_cast<void*>(base() + address); }

  std::span<const std::byte> bytes() const { return {mapping_.data(), mapping_.size()}; }

  void mapSegments(const ElfFile& file, const os::File& source) {
    std::uint64_t end = 0;
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      const auto content = file.bytes(segment.p_offset, segment.p_filesz);
      const std::uint64_t skipped = segment.p_vaddr % os::pageSize();
      requireWellFormed(segment.p_vaddr - skipped >= end && content.size() <= segment.p_memsz);
      end = segment.p_vaddr + segment.p_memsz;

      const std::uint64_t page = origin_ + segment.p_vaddr - skipped;
      const std::uint64_t size = skipped + segment.p_memsz;
      if ((segment.p_flags & PF_W) != 0) {
        requireLoaded(mapping_.allowWriting(page, size));
        std::ranges::copy(content, static_cast<std::uint8_t*>(at(segment.p_vaddr)));
      } else {
        requireLoaded(mapping_.mapReadOnly(page, size, source, segment.p_offset - skipped,
                                           (segment.p_flags & PF_X) != 0));
      }
    }
  }

 private:
  os::Mapping mapping_;
  std::size_t origin_ = 0;
};

bool isWritable(const ElfFile& file, std::uint64_t address, std::uint64_t size) {
  return std::ranges::any_of(file.segments(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && segment.p_memsz >= size &&
           address - segment.p_vaddr <= segment.p_memsz - size;
  });
}

class SharedObject final : public LoadedCode {
 public:
  SharedObject(std::vector<std::uint8_t> elf, bool forDebugger) : memory_(ElfFile(elf)) {
    const ElfFile file(elf);
    memory_.mapSegments(file, fileOf(elf));
    for (const Elf64_Shdr& section : file.sections()) {
      if (section.sh_type == SHT_DYNSYM) collectExports(file, section);
      if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0) {
        relocate(file, section);
      }
    }
    if (forDebugger) debuggerEntry_.emplace(std::move(elf), memory_.base());
  }

  void* address(const std::string& symbol) const override {
    const auto found = exports_.find(symbol);
    runtime::require(found != exports_.end(), CL_INVALID_BINARY, "the code lacks the symbol {}",
                     symbol);
    return found->second;
  }

  std::span<const std::byte> memory() const override { return memory_.bytes(); }

 private:
  void collectExports(const ElfFile& file, const Elf64_Shdr& symbols) {
    for (const Elf64_Sym& symbol : file.entries<Elf64_Sym>(symbols)) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      exports_.emplace(file.nameOf(symbol, symbols), memory_.at(symbol.st_value));
    }
  }

  void relocate(const ElfFile& file, const Elf64_Shdr& relocations) {
    for (const Elf64_Rela& relocation : file.entries<Elf64_Rela>(relocations)) {
      const std::uint64_t value =
          targetOf(relocation, file, file.section(relocations.sh_link)) + relocation.r_addend;
      requireWellFormed(isWritable(file, relocation.r_offset, sizeof value));
      std::memcpy(memory_.at(relocation.r_offset), &value, sizeof value);
    }
  }

  // The linker has bound all of the object's own symbols, so any that is named is an import.
  std::uint64_t targetOf(const Elf64_Rela& relocation, const ElfFile& file,
                         const Elf64_Shdr& symbols) const {
    const Relocation kind = classifyRelocation(ELF64_R_TYPE(relocation.r_info));
    if (kind == Relocation::Relative) return memory_.base();

    requireWellFormed(kind == Relocation::Import);
    const Elf64_Sym& symbol = file.symbol(symbols, ELF64_R_SYM(relocation.r_info));
    return reinterpret_cast<std::uint64_t>(findImport(std::string(file.nameOf(symbol, symbols))));
  }

  AddressRange memory_;
  std::map<std::string, void*> exports_;
  std::optional<DebuggerEntry> debuggerEntry_;
};

}  // namespace

std::unique_ptr<LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf, bool forDebugger) {
  return std::make_unique<SharedObject>(std::vector(elf.begin(), elf.end()), forDebugger);
}

}  // namespace heddle::cpu
