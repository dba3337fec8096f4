#include "os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace heddle::os {

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
File File::openToRead(const std::string& path) {
  return File(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

File File::openToAppend(const std::string& path) {
  return File(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
}

File File::createPrivate(const std::string& path) {
  return File(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

File File::createInMemory(const char* name) {
  // Without the C library's wrapper, `heddle doctor` starts on systems that are too old.
  return File(static_cast<int>(syscall(SYS_memfd_create, name, MFD_CLOEXEC)));
}

std::optional<std::vector<std::uint8_t>> File::read() const {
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

bool File::write(std::span<const std::uint8_t> bytes) const {
  // Writing past the limit would kill the application with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }

  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(number(), bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

std::string File::readStart() const {
  if (!*this) return "";
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(::read(number(), text.data(), text.size()), 0));
  return text;
}

bool File::append(std::string_view text) const {
  return *this && ::write(number(), text.data(), text.size()) == std::ssize(text);
}

File::Lock File::tryLock() const {
  if (flock(number(), LOCK_EX | LOCK_NB) == 0) return Lock::Acquired;
  return errno == EWOULDBLOCK ? Lock::Busy : Lock::Failed;
}

bool File::isRemoved() const {
  struct stat status{};
  return fstat(number(), &status) == 0 && status.st_nlink == 0;
}

void File::touch() const {
  futimens(number(), nullptr);
}

std::optional<std::chrono::seconds> File::age() const {
  struct stat status{};
  if (fstat(number(), &status) != 0) return std::nullopt;
  return std::chrono::seconds(std::time(nullptr) - status.st_mtime);
}

bool exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

bool isExecutable(const std::string& path) {
  return access(path.c_str(), X_OK) == 0;
}

void removeFile(const std::string& path) {
  unlink(path.c_str());
}

bool mayMapAsCode(const std::string& path) {
  struct statvfs mount{};
  return statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
}

}  // namespace heddle::os
