#pragma once

#include <cstddef>
#include <string>

#include "os/descriptor.h"
#include "os/file.h"

namespace heddle::os {

// Keeps a file's content for the life of the process, even if the file is deleted or replaced. One
// mapped page does that, and unlike a descriptor it is nothing that the application would close.
class PinnedFile {
 public:
  explicit PinnedFile(const std::string& path);

  // Whether the file was pinned, and `path` no longer names it.
  bool isGoneFrom(const std::string& path) const;

  bool copyTo(const File& file) const;

 private:
  FileIdentity identity_;
  std::size_t size_ = 0;
  void* firstPage_;
};

}  // namespace heddle::os
