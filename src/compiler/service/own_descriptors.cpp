// LLD opens its inputs by path, and those that Heddle gives it are descriptors of this process.
// The compiler is linked with --wrap=open, so that such a path works where /proc is not mounted.
#include <fcntl.h>

#include <charconv>
#include <string_view>

extern "C" int __real_open(const char* path, int flags, mode_t mode);

extern "C" int __wrap_open(const char* path, int flags, mode_t mode) {
  constexpr std::string_view kFolder = "/proc/self/fd/";
  const std::string_view name = path;
  if (name.starts_with(kFolder)) {
    int descriptor = -1;
    const auto parsed = std::from_chars(name.begin() + kFolder.size(), name.end(), descriptor);
    if (parsed.ptr == name.end()) return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  }
  return __real_open(path, flags, mode);
}
