// The library's end of heddle-compiler.
#pragma once

#include <span>

#include "protocol/channel.h"

namespace heddle::runtime {

// Sends an encoded request to an idle compiler, which it starts if need be, and returns the reply.
// Throws CL_BUILD_PROGRAM_FAILURE if the compiler dies or passes its time limit.
protocol::Bytes askCompiler(std::span<const std::uint8_t> request);

// Ends the compilers that are idle.
void stopIdleCompilers();

}  // namespace heddle::runtime
