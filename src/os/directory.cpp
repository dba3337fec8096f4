#include "os/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace heddle::os {
namespace {

void makePrivateDirectories(const std::filesystem::path& directory) {
  std::filesystem::path partial;
  for (const auto& part : directory) {
    partial /= part;
    mkdir(partial.c_str(), S_IRWXU);
  }
}

}  // namespace

Directory Directory::open(const std::string& path) {
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
  if (Directory existing{::open(path.c_str(), kFlags)}) return existing;

  makePrivateDirectories(path);
  return Directory(::open(path.c_str(), kFlags));
}

File Directory::openFile(const std::string& name, int flags) const {
  return File(openat(number(), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                     S_IRUSR | S_IWUSR));
}

File Directory::openToRead(const std::string& name) const {
  return openFile(name, O_RDONLY);
}

File Directory::openToReplace(const std::string& name) const {
  return openFile(name, O_WRONLY | O_CREAT | O_TRUNC);
}

File Directory::openToLock(const std::string& name) const {
  return openFile(name, O_RDWR | O_CREAT);
}

bool Directory::rename(const std::string& from, const std::string& to) const {
  const int folder = number();
  return renameat(folder, from.c_str(), folder, to.c_str()) == 0;
}

bool Directory::remove(const std::string& name) const {
  return unlinkat(number(), name.c_str(), 0) == 0 || errno == ENOENT;
}

std::vector<Directory::Entry> Directory::list(bool (*isWanted)(std::string_view name)) const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openFile(".", O_RDONLY | O_DIRECTORY).abandon()), closedir);
  if (!listing) return {};

  std::vector<Entry> entries;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat status{};
    if (!isWanted(entry->d_name)) continue;
    if (fstatat(number(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    entries.push_back({entry->d_name,
                       static_cast<std::uint64_t>(status.st_size),
                       {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  return entries;
}

}  // namespace heddle::os
