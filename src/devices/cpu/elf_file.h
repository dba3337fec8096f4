// Reads the tables of an ELF64 file in memory. Whatever lies outside the file is CL_INVALID_BINARY.
#pragma once

#include <elf.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/error.h"

namespace heddle::cpu {

inline void requireWellFormed(bool condition) {
  runtime::require(condition, CL_INVALID_BINARY, "the native code is not an object of Heddle's");
}

// Does not own the bytes, and lets the caller change them.
class ElfFile {
 public:
  explicit ElfFile(std::span<std::uint8_t> bytes) : bytes_(bytes) {}

  std::span<std::uint8_t> bytes(std::uint64_t offset, std::uint64_t size) const {
    requireWellFormed(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return bytes_.subspan(offset, size);
  }

  const Elf64_Ehdr& header() const { return table<Elf64_Ehdr>(0, 1).front(); }

  std::span<Elf64_Phdr> segments() const {
    return table<Elf64_Phdr>(header().e_phoff, header().e_phnum);
  }

  std::span<Elf64_Shdr> sections() const {
    return table<Elf64_Shdr>(header().e_shoff, header().e_shnum);
  }

  const Elf64_Shdr& section(std::uint32_t index) const {
    requireWellFormed(index < sections().size());
    return sections()[index];
  }

  template <typename Entry>
  std::span<Entry> entries(const Elf64_Shdr& section) const {
    return table<Entry>(section.sh_offset, section.sh_size / sizeof(Entry));
  }

  const Elf64_Sym& symbol(const Elf64_Shdr& symbols, std::uint32_t index) const {
    requireWellFormed(index < entries<Elf64_Sym>(symbols).size());
    return entries<Elf64_Sym>(symbols)[index];
  }

  std::string_view nameOf(const Elf64_Sym& symbol, const Elf64_Shdr& symbols) const {
    const std::span<char> names = entries<char>(section(symbols.sh_link));
    requireWellFormed(symbol.st_name < names.size() && names.back() == '\0');
    return &names[symbol.st_name];
  }

 private:
  template <typename Entry>
  std::span<Entry> table(std::uint64_t offset, std::uint64_t count) const {
    requireWellFormed(offset % alignof(Entry) == 0);
    return {reinterpret_cast<Entry*>(bytes(offset, count * sizeof(Entry)).data()), count};
  }

  std::span<std::uint8_t> bytes_;
};

}  // namespace heddle::cpu
