#include "runtime/cache.h"

#include <filesystem>

#include "cli/commands.h"
#include "cli/json.h"
#include "runtime/settings.h"
#include "runtime/tool_files.h"

namespace heddle::cli {

int cache(bool clears, bool asJson) {
  namespace fs = std::filesystem;
  const runtime::Settings& settings = runtime::settings();
  const std::string& folder = settings.cacheDirectory;

  std::uintmax_t entries = 0;
  std::uintmax_t bytes = 0;
  const bool exists = fs::exists(folder);
  for (const fs::directory_entry& file :
       exists ? fs::directory_iterator(folder) : fs::directory_iterator()) {
    if (!runtime::Cache::isCacheFile(file.path().filename().string())) continue;

    // A running program may remove it at any moment.
    std::error_code gone;
    const std::uintmax_t size = file.file_size(gone);
    if (gone) continue;
    bytes += size;
    if (file.path().extension() == ".entry") ++entries;
    if (clears) fs::remove(file);
  }
  if (clears && exists) fs::remove_all(runtime::debugDirectory());

  const bool isInUse =
      settings.cache && !folder.empty() && (!exists || runtime::Cache::open(folder));
  constexpr double kMebibyte = 1 << 20;
  if (asJson) {
    printJson({{"folder", folder},
               {"in_use", isInUse},
               {"entries", entries},
               {"bytes", bytes},
               {"limit_bytes", settings.cacheSize},
               {"cleared", clears}});
  } else if (clears) {
    std::printf("Removed %ju entries (%.1f MiB) from %s\n", entries, bytes / kMebibyte,
                folder.c_str());
  } else {
    std::printf("Folder:   %s\nEntries:  %ju\nSize:     %.1f MiB of %.0f MiB\n", folder.c_str(),
                entries, bytes / kMebibyte, settings.cacheSize / kMebibyte);
    if (!settings.cache) {
      std::puts("It is not in use, because HEDDLE_CACHE is 0.");
    } else if (!isInUse) {
      std::puts("It is not in use: it needs a folder that only you can write to.");
    }
  }
  return kSuccess;
}

}  // namespace heddle::cli
