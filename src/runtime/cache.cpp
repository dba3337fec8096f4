#include "runtime/cache.h"

#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "os/error.h"
#include "protocol/channel.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::runtime {
namespace {

using Checksum = XXH64_hash_t;

constexpr std::size_t kKeyLength = 32;

// A claim expires after this time, which is long enough for most builds.
constexpr std::chrono::seconds kLeaseTime{2};

// The key is part of the sum, so that an entry under another's name counts as damaged.
Checksum checksumOf(const std::string& key, std::span<const std::uint8_t> content) {
  return XXH3_64bits_withSeed(content.data(), content.size(), XXH3_64bits(key.data(), key.size()));
}

bool hasExpired(const os::File& lock) {
  const auto age = lock.age();
  return !age || std::chrono::abs(*age) > kLeaseTime;
}

bool stillHolds(const protocol::FileProbeT& probe) {
  if (!probe.exists) return !os::exists(probe.path);

  const auto content = os::File::openToRead(probe.path).read();
  return content && XXH3_64bits(content->data(), content->size()) == probe.hash;
}

}  // namespace

bool Cache::isCacheFile(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != kKeyLength) return false;
  const std::string_view suffix = name.substr(kKeyLength);
  return suffix == ".entry" || suffix == ".part" || suffix == ".lock";
}

std::string Cache::keyOf(std::span<const std::uint8_t> request, std::string_view circumstances) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(
      request.data(), request.size(), XXH3_64bits(circumstances.data(), circumstances.size()));
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<Cache> Cache::open(const std::string& directory) {
  os::Directory folder = os::Directory::open(directory);
  if (folder && folder.isPrivate()) return Cache(std::move(folder));

  const char* reason = folder ? "others can write to it" : os::systemReason();
  log(format("not using the cache in {:?}: {}", directory, reason));
  return std::nullopt;
}

std::optional<protocol::Bytes> Cache::read(const std::string& key) const {
  const os::File file = directory_.openToRead(key + ".entry");
  if (!file || !file.isPrivate()) return std::nullopt;
  auto bytes = file.read();
  if (!bytes || bytes->size() < sizeof(Checksum)) return std::nullopt;

  Checksum checksum = 0;
  std::memcpy(&checksum, bytes->data(), sizeof checksum);
  bytes->erase(bytes->begin(), bytes->begin() + sizeof checksum);
  if (checksum != checksumOf(key, *bytes)) return std::nullopt;

  file.touch();
  return bytes;
}

std::optional<protocol::ReplyT> Cache::find(const std::string& key) const {
  const std::optional<protocol::Bytes> encoded = read(key);
  auto reply = encoded ? protocol::decode<protocol::ReplyT>(*encoded) : std::nullopt;
  const auto holds = [](const auto& probe) { return stillHolds(*probe); };
  if (!reply || !std::ranges::all_of(reply->probes, holds)) return std::nullopt;
  return reply;
}

void Cache::store(const std::string& key, std::span<const std::uint8_t> content) const {
  const Checksum checksum = checksumOf(key, content);
  protocol::Bytes bytes(sizeof checksum);
  std::memcpy(bytes.data(), &checksum, sizeof checksum);
  bytes.insert(bytes.end(), content.begin(), content.end());

  const std::string draft = key + ".part";
  if (!directory_.openToReplace(draft).write(bytes) || !directory_.rename(draft, key + ".entry")) {
    const char* reason = os::systemReason();
    log(format("cannot write to the cache: {}", reason));
    directory_.remove(draft);
    return;
  }

  // Listing the folder is slow, so it happens about once for each 64th of the size limit that is
  // written. The checksum serves as a random number, so that processes need no shared count.
  if (checksum % (settings().cacheSize / 64) < bytes.size()) trim();
}

// Removes the files that were used longest ago.
void Cache::trim() const {
  // Each use of an entry touches its file.
  std::vector<os::Directory::Entry> files = directory_.list(isCacheFile);
  std::ranges::sort(files, std::greater(), &os::Directory::Entry::lastChange);

  std::uint64_t total = 0;
  for (const os::Directory::Entry& file : files) {
    total += file.size;
    if (total > settings().cacheSize / 8 * 7) directory_.remove(file.name);
  }
}

// The system drops the lock of a holder that dies, but not of one that is stopped or whose child
// has inherited it. So a lock is a lease, and the first to find it expired takes over. That only
// repeats work, since every entry has its checksum.
Cache::Claim::Claim(const Cache& cache, const std::string& key)
    : cache_(cache), name_(key + ".lock") {
  while (true) {
    os::File file = cache.directory_.openToLock(name_);
    const os::File::Lock lock = file.tryLock();
    if (lock == os::File::Lock::Failed) return;
    if (file.isRemoved()) continue;

    if (lock == os::File::Lock::Acquired) {
      file.touch();
      file_ = std::move(file);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (hasExpired(file) && !file.isRemoved() && !cache.directory_.remove(name_)) return;
  }
}

Cache::Claim::~Claim() {
  if (file_ && !file_.isRemoved()) cache_.directory_.remove(name_);
}

}  // namespace heddle::runtime
