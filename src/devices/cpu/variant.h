// variants: a kernel's code, compiled again for launches of which more is known. Every fact that it
// assumes is tested at each launch, and it shares the program's variables with the general code.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/cpu/loader.h"
#include "devices/cpu/tuning.h"
#include "protocol/history_generated.h"
#include "runtime/launch_facts.h"

namespace heddle::cpu {

struct EntryPoint {
  const protocol::KernelT* description = nullptr;
  void* function = nullptr;
  const LoadedCode* object = nullptr;
};

using runtime::LaunchFacts;

// Estimates how long a variant of the kernel takes to compile.
inline double compileNanoseconds(const protocol::KernelT& kernel) {
  return tuning::kCompileNanoseconds +
         (tuning::kCompileNanosecondsPerInstruction * kernel.code_size);
}

struct Variant {
  std::unique_ptr<protocol::KernelT> description;
  std::unique_ptr<LoadedCode> code;
  EntryPoint entryPoint;
};

}  // namespace heddle::cpu
