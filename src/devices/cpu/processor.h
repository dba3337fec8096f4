// All that the library needs to know about the processor. One file for each architecture implements
// it.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/device.h"

namespace heddle::cpu {

// Returns nothing if the processor is too old. Honours HEDDLE_CPU, or complains of its value.
std::optional<runtime::DeviceDescription> describeProcessor();

// Says what a processor that is too old lacks.
const char* whyProcessorIsUnsupported();

// Tells the core that this thread is spinning while it waits for another.
void spinPause();

// Gives this thread OpenCL's floating-point mode, and afterwards its own again, flags included.
class FloatingPointMode {
 public:
  explicit FloatingPointMode(bool flushesDenormals);
  FloatingPointMode(const FloatingPointMode&) = delete;
  ~FloatingPointMode();

 private:
  std::uint64_t saved_;
};

// What an ELF relocation puts in its place, before the addend is added.
enum class Relocation : std::uint8_t {
  Relative,  // The address at which the object is loaded.
  Import,    // The address of a function in another object.
  Absolute,  // The address of one of the object's own symbols, as debug information holds it.
  Other,
};

Relocation classifyRelocation(std::uint32_t type);

}  // namespace heddle::cpu
