// A cache entry is a miss, or is what was stored.
#include "runtime/cache.h"

#include <filesystem>
#include <fstream>

#include "fuzz.h"
#include "sample_reply.h"

using namespace heddle;

namespace {

struct Folder {
  Folder() { fuzz::expect(mkdtemp(path.data()) != nullptr); }
  ~Folder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "heddle-fuzz-XXXXXX";
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Folder folder;
  static const auto cache = runtime::Cache::open(folder.path);
  const std::string key(32, '0');
  const std::string entry = folder.path + '/' + key + ".entry";

  auto reply = protocol::decode<protocol::ReplyT>(fuzz::patched(fuzz::sampleReply(), {data, size}));
  if (!reply) return 0;

  // Probes stay inside the folder, where each is right if it says that its file is missing.
  bool isFresh = true;
  for (const auto& probe : reply->probes) {
    probe->path = folder.path + "/header.h";
    isFresh = isFresh && !probe->exists;
  }
  cache->store(key, protocol::encode(*reply));
  const auto found = cache->find(key);
  fuzz::expect(found.has_value() == isFresh && (!found || found->ir == reply->ir));

  std::ifstream stored(entry, std::ios::binary);
  const std::string whole(std::istreambuf_iterator<char>(stored), {});
  const std::string damaged = fuzz::patched(whole, {data, size}).substr(0, whole.size() - size % 3);
  std::ofstream(entry, std::ios::binary) << damaged;
  fuzz::expect(damaged == whole || !cache->find(key));
  return 0;
}
