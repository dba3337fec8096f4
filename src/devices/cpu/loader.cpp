#include "devices/cpu/loader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "devices/cpu/debugger_entry.h"
#include "devices/cpu/elf_file.h"
#include "devices/cpu/imports.h"
#include "runtime/descriptor.h"
#include "runtime/threads.h"
#include "runtime/tool_files.h"

namespace heddle::cpu {
namespace {

using runtime::Descriptor;

constexpr std::uint64_t kLoadPageSize = 4096;
// Far more than there is, and small enough that no sum overflows.
constexpr std::uint64_t kMaxImageSize = std::uint64_t{1} << 46;

void requireLoaded(bool condition) {
  if (condition) return;
  runtime::fail(CL_OUT_OF_RESOURCES, "cannot load the code: {}", runtime::systemReason());
}

// perf reads symbols after the program has ended, so it needs a file that stays. It sets this
// variable for the programs that it starts.
Descriptor fileForPerf(std::span<const std::uint8_t> elf) {
  if (secure_getenv("PERF_BUILDID_DIR") == nullptr) return {};
  const std::string path =
      runtime::writeDebugFile(runtime::format("kernels-{}-{}.so", gettid(), runtime::now()), elf);

  struct statvfs mount{};
  if (statvfs(path.c_str(), &mount) != 0 || (mount.f_flag & ST_NOEXEC) != 0) return {};
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

// Code is mapped from a file, since a hardened process may not execute memory that it has written.
Descriptor fileOf(std::span<const std::uint8_t> elf) {
  if (Descriptor file = fileForPerf(elf)) return file;
  Descriptor file(memfd_create("heddle-kernels", MFD_CLOEXEC));
  requireLoaded(file && file.writeFile(elf));
  return file;
}

// The addresses for all segments of a file, with no access yet.
class Reservation {
 public:
  explicit Reservation(const ElfFile& file) {
    std::uint64_t alignment = kLoadPageSize;
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      requireWellFormed(std::max({segment.p_vaddr, segment.p_memsz, segment.p_align}) <
                        kMaxImageSize);
      size_ = std::max(size_, segment.p_vaddr + segment.p_memsz);
      alignment = std::max(alignment, std::bit_ceil(segment.p_align));
    }

    size_ += alignment - kLoadPageSize;
    start_ = mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    requireLoaded(start_ != MAP_FAILED);
    base_ = (reinterpret_cast<std::uint64_t>(start_) + alignment - 1) & -alignment;
  }

  Reservation(const Reservation&) = delete;
  ~Reservation() { munmap(start_, size_); }

  // Where the file's address 0 lies.
  std::uint64_t base() const { return base_; }
  void* at(std::uint64_t address) const { return reinterpret_cast<void*>(base_ + address); }

  bool holds(std::uint64_t address) const {
    return address - reinterpret_cast<std::uint64_t>(start_) < size_;
  }

 private:
  void* start_ = nullptr;
  std::uint64_t size_ = 0;
  std::uint64_t base_ = 0;
};

bool isWritable(const ElfFile& file, std::uint64_t address, std::uint64_t size) {
  return std::ranges::any_of(file.segments(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && segment.p_memsz >= size &&
           address - segment.p_vaddr <= segment.p_memsz - size;
  });
}

class SharedObject final : public runtime::LoadedCode {
 public:
  SharedObject(std::vector<std::uint8_t> elf, bool forDebugger) : memory_(ElfFile(elf)) {
    const ElfFile file(elf);
    mapSegments(file, fileOf(elf));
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

  bool holds(std::uint64_t address) const override { return memory_.holds(address); }

 private:
  void mapSegments(const ElfFile& file, const Descriptor& descriptor) {
    std::uint64_t end = 0;
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      const auto content = file.bytes(segment.p_offset, segment.p_filesz);
      const std::uint64_t skipped = segment.p_vaddr % kLoadPageSize;
      requireWellFormed(segment.p_vaddr - skipped >= end && content.size() <= segment.p_memsz);
      end = segment.p_vaddr + segment.p_memsz;

      void* page = memory_.at(segment.p_vaddr - skipped);
      const std::uint64_t size = skipped + segment.p_memsz;
      if ((segment.p_flags & PF_W) != 0) {
        requireLoaded(mprotect(page, size, PROT_READ | PROT_WRITE) == 0);
        std::ranges::copy(content, static_cast<std::uint8_t*>(memory_.at(segment.p_vaddr)));
      } else {
        const int access = PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
        requireLoaded(mmap(page, size, access, MAP_PRIVATE | MAP_FIXED, descriptor.number(),
                           static_cast<off_t>(segment.p_offset - skipped)) != MAP_FAILED);
      }
    }
  }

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
    const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
    if (type == R_X86_64_RELATIVE) return memory_.base();

    requireWellFormed(type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT);
    const Elf64_Sym& symbol = file.symbol(symbols, ELF64_R_SYM(relocation.r_info));
    return reinterpret_cast<std::uint64_t>(findImport(std::string(file.nameOf(symbol, symbols))));
  }

  Reservation memory_;
  std::map<std::string, void*> exports_;
  std::optional<DebuggerEntry> debuggerEntry_;
};

}  // namespace

std::unique_ptr<runtime::LoadedCode> loadSharedObject(std::span<const std::uint8_t> elf,
                                                      bool forDebugger) {
  return std::make_unique<SharedObject>(std::vector(elf.begin(), elf.end()), forDebugger);
}

}  // namespace heddle::cpu
