#include "runtime/tool_files.h"

#include <fcntl.h>

#include <atomic>
#include <filesystem>

#include "runtime/cache.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::runtime {

void appendToFile(const std::string& path, std::string_view text) {
  if (path.empty()) return;

  // Opened each time, since the application may close any descriptor.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (file && write(file.number(), text.data(), text.size()) == std::ssize(text)) return;

  static std::atomic_flag hasComplained;
  if (!hasComplained.test_and_set()) printLine(format("cannot write {}: {}", path, systemReason()));
}

std::string debugDirectory() {
  const std::string& cache = settings().cacheDirectory;
  return cache.empty() ? "" : format("{}/{}", cache, kDebugFolder);
}

std::string writeDebugFile(const std::string& name, std::span<const std::uint8_t> content) {
  // Code is loaded from there, so it must be as private as the cache is.
  const std::filesystem::path path = debugDirectory() + '/' + name;
  if (!Cache::open(settings().cacheDirectory) || !Cache::open(path.parent_path())) return "";

  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return "";
  if (file.writeFile(content)) return path;
  unlink(path.c_str());
  return "";
}

}  // namespace heddle::runtime
