#include "runtime/descriptor.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>

namespace heddle::runtime {

std::optional<std::vector<std::uint8_t>> Descriptor::readFile() const {
  struct stat status{};
  if (fstat(number_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;

  std::vector<std::uint8_t> bytes(status.st_size);
  for (std::span rest(bytes); !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(number_, rest.data(), rest.size()));
    if (count <= 0) return std::nullopt;
    rest = rest.subspan(count);
  }
  return bytes;
}

bool Descriptor::writeFile(std::span<const std::uint8_t> bytes) const {
  // Writing past the limit would kill the application with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }

  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace heddle::runtime
