#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.h"

namespace heddle::os {

// An open file. It converts to false if it could not be opened, and then every use of it fails.
class File : public Descriptor {
 public:
  enum class Lock { Acquired, Busy, Failed };

  using Descriptor::Descriptor;

  static File openToRead(const std::string& path);
  // Creates the file if it is missing.
  static File openToAppend(const std::string& path);
  // Creates a file that only this user can access, and fails if there is one already.
  static File createPrivate(const std::string& path);
  // Creates a file that is in no folder. The name is only for tools to show.
  static File createInMemory(const char* name);

  // Returns nothing unless it is a regular file that can be read.
  std::optional<std::vector<std::uint8_t>> read() const;

  // Returns up to 4 KiB, or an empty text. This suits /proc and /sys, whose files have no size.
  std::string readStart() const;

  // Fills an empty file.
  bool write(std::span<const std::uint8_t> bytes) const;

  // Takes a single system call, so that several processes can append to one file.
  bool append(std::string_view text) const;

  // Takes an advisory lock, which lasts until the file is closed.
  Lock tryLock() const;

  // Whether the file has been deleted since it was opened.
  bool isRemoved() const;

  // Sets the time of the last change to now.
  void touch() const;

  // The time since the last change. It is negative if a file server's clock is ahead.
  std::optional<std::chrono::seconds> age() const;
};

bool exists(const std::string& path);
bool isExecutable(const std::string& path);
void removeFile(const std::string& path);

// Whether the file exists, on a file system that lets it be mapped as code.
bool mayMapAsCode(const std::string& path);

}  // namespace heddle::os
