#include "os/pinned_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>

namespace heddle::os {

PinnedFile::PinnedFile(const std::string& path) : firstPage_(MAP_FAILED) {
  const File file = File::openToRead(path);
  if (!file) return;
  identity_ = file.identity();
  size_ = lseek(file.number(), 0, SEEK_END);
  firstPage_ = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.number(), 0);
}

bool PinnedFile::isGoneFrom(const std::string& path) const {
  if (firstPage_ == MAP_FAILED) return false;
  struct stat status{};
  return stat(path.c_str(), &status) != 0 ||
         FileIdentity(status.st_dev, status.st_ino) != identity_;
}

bool PinnedFile::copyTo(const File& file) const {
  // With an old size of 0, this maps the same file a second time.
  void* content = mremap(firstPage_, 0, size_, MREMAP_MAYMOVE);
  if (content == MAP_FAILED) return false;
  const bool isCopied = file.write({static_cast<const std::uint8_t*>(content), size_});
  munmap(content, size_);
  return isCopied;
}

}  // namespace heddle::os
