// Khronos's llvm-spirv, the program that turns SPIR-V into LLVM IR.
#pragma once

#include <optional>
#include <string>

namespace heddle::protocol {

struct SpirvTranslator {
  std::string path;
  // The LLVM release that it belongs to.
  unsigned release = 0;

  // It handles all of SPIR-V 1.0 up to this minor version.
  unsigned newestMinorVersion() const { return release >= 19 ? 6 : 4; }
};

// Finds the newest llvm-spirv-N on PATH or in /usr/bin whose output the compiler can read.
std::optional<SpirvTranslator> findSpirvTranslator();

}  // namespace heddle::protocol
