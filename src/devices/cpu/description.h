#pragma once

#include <optional>
#include <span>

#include "runtime/device_description.h"

namespace heddle::cpu {

// What holds for every kind of processor. A vector has `lanes` floats.
runtime::DeviceDescription describeCpu(std::string name, runtime::Target target, unsigned lanes);

// The index of the level that HEDDLE_CPU names, if it is set. It complains of any that is not among
// `names` up to the index `best`.
std::optional<std::size_t> requestedLevel(std::span<const std::string_view> names,
                                          std::size_t best);

}  // namespace heddle::cpu
