#include "runtime/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>

namespace heddle::runtime {
namespace {

FileIdentity identityOf(int number) {
  struct stat status{};
  fstat(number, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  // If the application has closed a standard stream, what it prints must not arrive here.
  if (number >= 0 && number <= STDERR_FILENO) {
    number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(number);
  }
  if (number_ >= 0) identity_ = identityOf(number_);
}

Descriptor::~Descriptor() {
  if (number() >= 0) close(number_);
}

int Descriptor::number() const {
  return number_ >= 0 && identityOf(number_) == identity_ ? number_ : -1;
}

std::optional<std::vector<std::uint8_t>> Descriptor::readFile() const {
  struct stat status{};
  if (fstat(number(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;

  std::vector<std::uint8_t> bytes(status.st_size);
  for (std::span rest(bytes); !rest.empty();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(number(), rest.data(), rest.size(), rest.data() - bytes.data()));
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
    const ssize_t count = TEMP_FAILURE_RETRY(write(number(), bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace heddle::runtime
