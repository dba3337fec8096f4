#include "runtime/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <thread>

#include "protocol/channel.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace heddle::runtime {
namespace {

using Checksum = XXH64_hash_t;

constexpr std::size_t kKeyLength = 32;

// Long enough for most builds.
constexpr std::time_t kLeaseSeconds = 2;

// The key is part of the sum, so that an entry under another's name counts as damaged.
Checksum checksumOf(const std::string& key, std::span<const std::uint8_t> reply) {
  return XXH3_64bits_withSeed(reply.data(), reply.size(), XXH3_64bits(key.data(), key.size()));
}

bool isPrivate(const Descriptor& file) {
  struct stat status{};
  return fstat(file.number(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isRemoved(const Descriptor& file) {
  struct stat status{};
  return fstat(file.number(), &status) == 0 && status.st_nlink == 0;
}

// Its time may also lie ahead, by the clock of a file server.
bool hasExpired(const Descriptor& lock) {
  struct stat status{};
  return fstat(lock.number(), &status) != 0 ||
         std::abs(std::time(nullptr) - status.st_mtime) > kLeaseSeconds;
}

bool stillHolds(const protocol::FileProbeT& probe) {
  if (!probe.exists) return access(probe.path.c_str(), F_OK) != 0;

  const Descriptor file(open(probe.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto content = file.readFile();
  return content && XXH3_64bits(content->data(), content->size()) == probe.hash;
}

void makePrivateDirectories(const std::filesystem::path& directory) {
  std::filesystem::path partial;
  for (const auto& part : directory) {
    partial /= part;
    mkdir(partial.c_str(), S_IRWXU);
  }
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
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
  Descriptor folder(::open(directory.c_str(), kFlags));
  if (!folder) {
    makePrivateDirectories(directory);
    folder = Descriptor(::open(directory.c_str(), kFlags));
  }
  if (folder && isPrivate(folder)) return Cache(std::move(folder));

  const char* reason = folder ? "others can write to it" : systemReason();
  log(format("not using the cache in {:?}: {}", directory, reason));
  return std::nullopt;
}

Descriptor Cache::openFile(const std::string& name, int flags) const {
  return Descriptor(openat(directory_.number(), name.c_str(),
                           flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR));
}

std::optional<protocol::ReplyT> Cache::find(const std::string& key) const {
  const Descriptor file = openFile(key + ".entry", O_RDONLY);
  if (!file || !isPrivate(file)) return std::nullopt;
  const auto bytes = file.readFile();
  if (!bytes || bytes->size() < sizeof(Checksum)) return std::nullopt;

  Checksum checksum = 0;
  std::memcpy(&checksum, bytes->data(), sizeof checksum);
  const auto encoded = std::span(*bytes).subspan(sizeof checksum);
  if (checksum != checksumOf(key, encoded)) return std::nullopt;

  auto reply = protocol::decode<protocol::ReplyT>(encoded);
  const auto holds = [](const auto& probe) { return stillHolds(*probe); };
  if (!reply || !std::ranges::all_of(reply->probes, holds)) return std::nullopt;

  futimens(file.number(), nullptr);
  return reply;
}

void Cache::store(const std::string& key, std::span<const std::uint8_t> reply) const {
  const Checksum checksum = checksumOf(key, reply);
  protocol::Bytes bytes(sizeof checksum);
  std::memcpy(bytes.data(), &checksum, sizeof checksum);
  bytes.insert(bytes.end(), reply.begin(), reply.end());

  const int folder = directory_.number();
  const std::string draft = key + ".part";
  if (!openFile(draft, O_WRONLY | O_CREAT | O_TRUNC).writeFile(bytes) ||
      renameat(folder, draft.c_str(), folder, (key + ".entry").c_str()) != 0) {
    const char* reason = systemReason();
    log(format("cannot write to the cache: {}", reason));
    unlinkat(folder, draft.c_str(), 0);
    return;
  }

  // Listing the folder is slow, so it happens about once for each 64th of the cap that is written.
  // The checksum serves as the die, which spares processes a shared count.
  if (checksum % (settings().cacheSize / 64) < bytes.size()) trim();
}

// Removes the files that were used longest ago.
void Cache::trim() const {
  struct File {
    std::pair<std::time_t, long> lastUse;
    std::uint64_t size;
    std::string name;
  };

  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openFile(".", O_RDONLY | O_DIRECTORY).abandon()), closedir);
  if (!listing) return;

  std::vector<File> files;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat status{};
    if (!isCacheFile(entry->d_name)) continue;
    if (fstatat(directory_.number(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                     static_cast<std::uint64_t>(status.st_size),
                     entry->d_name});
  }

  std::ranges::sort(files, std::greater(), &File::lastUse);
  std::uint64_t total = 0;
  for (const File& file : files) {
    total += file.size;
    if (total > settings().cacheSize / 8 * 7) unlinkat(directory_.number(), file.name.c_str(), 0);
  }
}

// The system drops the lock of a holder that dies, but not of one that is stopped or whose child has
// inherited it. So a lock is a lease, and the first to find it expired takes over. That only repeats
// work, since every entry has its checksum.
Cache::Claim::Claim(const Cache& cache, const std::string& key)
    : cache_(cache), name_(key + ".lock") {
  while (true) {
    Descriptor file = cache.openFile(name_, O_RDWR | O_CREAT);
    const bool isLocked = flock(file.number(), LOCK_EX | LOCK_NB) == 0;
    if (!isLocked && errno != EWOULDBLOCK) return;
    if (isRemoved(file)) continue;

    if (isLocked) {
      futimens(file.number(), nullptr);
      file_ = std::move(file);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (hasExpired(file) && !isRemoved(file) && !remove()) return;
  }
}

Cache::Claim::~Claim() {
  if (file_ && !isRemoved(file_)) remove();
}

bool Cache::Claim::remove() const {
  return unlinkat(cache_.directory_.number(), name_.c_str(), 0) == 0 || errno == ENOENT;
}

}  // namespace heddle::runtime
