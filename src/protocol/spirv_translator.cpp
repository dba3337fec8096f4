#include "protocol/spirv_translator.h"

#include <cstdlib>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace heddle::protocol {
namespace {

constexpr unsigned kOldestRelease = 15;
constexpr unsigned kNewestRelease = 22;

// Relative folders are left out, since they would run whatever lies in the working directory.
std::vector<std::string> searchFolders() {
  const char* path = secure_getenv("PATH");
  const std::string list = std::string(path != nullptr ? path : "") + ":/usr/bin:";

  std::vector<std::string> folders;
  for (std::string_view rest = list; !rest.empty(); rest.remove_prefix(rest.find(':') + 1)) {
    if (rest.starts_with('/')) folders.emplace_back(rest.substr(0, rest.find(':')));
  }
  return folders;
}

}  // namespace

std::optional<SpirvTranslator> findSpirvTranslator() {
  const std::vector<std::string> folders = searchFolders();
  for (unsigned release = kNewestRelease; release >= kOldestRelease; --release) {
    for (const std::string& folder : folders) {
      std::string path = folder + "/llvm-spirv-" + std::to_string(release);
      if (os::isExecutable(path)) return SpirvTranslator{std::move(path), release};
    }
  }
  return std::nullopt;
}

}  // namespace heddle::protocol
