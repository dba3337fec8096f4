// OpenCL C's printf.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/host_services.h"

namespace heddle::runtime {

// The limit for the text of one call.
inline constexpr std::size_t kMaxPrintSize = 16 << 20;

// Returns nothing if the format is malformed, or wants an argument that is missing or cannot be
// converted. `values` has one entry for each component of each argument.
std::optional<std::string> formatPrint(std::string_view format,
                                       std::span<const HeddlePrintArgument> arguments,
                                       const std::uint64_t* values);

// To stderr.
void printAssertion(const HeddleAssertion& assertion);

// Writes to the application's stdout and flushes it, so that the text shows even if the kernel then
// crashes.
bool print(std::string_view text);

}  // namespace heddle::runtime
