#include "runtime/tool_files.h"

#include <atomic>
#include <filesystem>

#include "os/error.h"
#include "os/file.h"
#include "runtime/cache.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::runtime {

void appendToFile(const std::string& path, std::string_view text) {
  if (path.empty()) return;

  // The file is opened each time, since the application may close any descriptor.
  const os::File file = os::File::openToAppend(path);
  if (file.append(text)) return;

  static std::atomic_flag hasComplained;
  if (!hasComplained.test_and_set())
    printLine(format("cannot write {}: {}", path, os::systemReason()));
}

std::string debugDirectory() {
  const std::string& cache = settings().cacheDirectory;
  return cache.empty() ? "" : format("{}/{}", cache, kDebugFolder);
}

std::string writeDebugFile(const std::string& name, std::span<const std::uint8_t> content) {
  // Code is loaded from there, so it must be as private as the cache is.
  const std::filesystem::path path = debugDirectory() + '/' + name;
  if (!Cache::open(settings().cacheDirectory) || !Cache::open(path.parent_path())) return "";

  const os::File file = os::File::createPrivate(path);
  if (!file) return "";
  if (file.write(content)) return path;
  os::removeFile(path);
  return "";
}

}  // namespace heddle::runtime
