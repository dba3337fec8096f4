// The files through which the library talks to `heddle check`, `heddle profile`, gdb and perf.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace heddle::runtime {

// Appends with a single write, so that processes can share the file. Does nothing if `path` is
// empty.
void appendToFile(const std::string& path, std::string_view text);

inline constexpr std::string_view kDebugFolder = "heddle-debug";

// The path of that folder inside the cache's. It is empty if the cache has no folder.
std::string debugDirectory();

// Returns the path of the new file, or an empty text if it exists or cannot be written.
std::string writeDebugFile(const std::string& name, std::span<const std::uint8_t> content);

}  // namespace heddle::runtime
