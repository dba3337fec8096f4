// The compiler's replies and the kernels' histories on disk. docs/binaries.md describes the folder.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "os/directory.h"
#include "os/file.h"
#include "protocol/messages_generated.h"

namespace heddle::runtime {

class Cache {
 public:
  // A hash of everything that a reply depends on, apart from the files that the build looked at.
  static std::string keyOf(std::span<const std::uint8_t> request, std::string_view circumstances);

  // Whether the cache made a file of that name. The folder is the user's choice and may hold other
  // things.
  static bool isCacheFile(std::string_view name);

  // Returns nothing if the folder cannot be made, or if anyone else could write to it.
  static std::optional<Cache> open(const std::string& directory);

  // Returns nothing if the entry is missing or damaged.
  std::optional<std::vector<std::uint8_t>> read(const std::string& key) const;

  // Reads a reply, and returns nothing if a file that its build looked at has changed.
  std::optional<protocol::ReplyT> find(const std::string& key) const;

  // Does nothing if the disk is full.
  void store(const std::string& key, std::span<const std::uint8_t> content) const;

  // Keeps several processes from building the same program at once. While it lives, other threads
  // and processes that claim the same key wait, for up to 3 seconds.
  class Claim {
   public:
    Claim(const Cache& cache, const std::string& key);
    ~Claim();

   private:
    const Cache& cache_;
    std::string name_;
    os::File file_;
  };

 private:
  explicit Cache(os::Directory directory) : directory_(std::move(directory)) {}

  void trim() const;

  os::Directory directory_;
};

}  // namespace heddle::runtime
