#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/descriptor.h"
#include "os/file.h"

namespace heddle::os {

// An open folder. Names are looked up in it even if its path comes to mean another, and links in it
// are not followed. Only this user can access the files and folders that it creates.
class Directory : public Descriptor {
 public:
  struct Entry {
    std::string name;
    std::uint64_t size;
    std::pair<std::int64_t, std::int64_t> lastChange;  // Seconds and nanoseconds.
  };

  using Descriptor::Descriptor;

  // Creates the folder and its parents if they are missing.
  static Directory open(const std::string& path);

  File openToRead(const std::string& name) const;
  // Both create the file if it is missing. The first empties it.
  File openToReplace(const std::string& name) const;
  File openToLock(const std::string& name) const;

  // Replaces `to` atomically.
  bool rename(const std::string& from, const std::string& to) const;

  // Returns whether the file is gone afterwards.
  bool remove(const std::string& name) const;

  std::vector<Entry> list(bool (*isWanted)(std::string_view name)) const;

 private:
  File openFile(const std::string& name, int flags) const;
};

}  // namespace heddle::os
