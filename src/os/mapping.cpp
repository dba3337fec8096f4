#include "os/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

namespace heddle::os {

Mapping::Mapping(std::size_t size, Kind kind) {
  const int access = kind == Kind::Reserved ? PROT_NONE : PROT_READ | PROT_WRITE;
  const int sharing = kind == Kind::Shared ? MAP_SHARED : MAP_PRIVATE;
  void* start = mmap(nullptr, size, access, sharing | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<std::byte*>(start), size};
}

Mapping::~Mapping() {
  if (*this) munmap(data(), size());
}

void Mapping::adviseHugePages(std::size_t offset, std::size_t size) {
  madvise(data() + offset, size, MADV_HUGEPAGE);
}

bool Mapping::allowWriting(std::size_t offset, std::size_t size) {
  return mprotect(data() + offset, size, PROT_READ | PROT_WRITE) == 0;
}

bool Mapping::mapReadOnly(std::size_t offset, std::size_t size, const File& file,
                          std::uint64_t fileOffset, bool isCode) {
  return mmap(data() + offset, size, PROT_READ | (isCode ? PROT_EXEC : 0), MAP_PRIVATE | MAP_FIXED,
              file.number(), static_cast<off_t>(fileOffset)) != MAP_FAILED;
}

std::size_t pageSize() {
  return getpagesize();
}

bool isMapped(std::uint64_t address) {
  const std::uint64_t page = address & -pageSize();
  unsigned char isResident = 0;
  return mincore(reinterpret_cast<void*>(page), 1, &isResident) == 0;
}

}  // namespace heddle::os
