// A reply of the compiler is refused, or describes kernels that the library can lay out.
#include "devices/cpu/description.h"
#include "devices/cpu/local_size.h"
#include "devices/cpu/tiles.h"
#include "fuzz.h"
#include "runtime/executable.h"
#include "sample_reply.h"

using namespace heddle;

namespace {

void examine(const protocol::Bytes& message) {
  const auto reply = protocol::decode<protocol::ReplyT>(message);
  if (!reply || !reply->executable) return;

  for (const auto& kernel : reply->executable->kernels) {
    if (!runtime::isWellFormed(*kernel)) continue;

    const runtime::Size3 global{1000, 37, 3};
    fuzz::expect(std::ranges::min(
                     cpu::suggestLocalSize(*kernel, global, cpu::describeCpu("", {}, 8), 4)) > 0);
    fuzz::expect(std::ranges::min(cpu::chooseTile(*kernel, global, 4, true)) > 0);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  examine({data, data + size});
  examine(fuzz::patched(fuzz::sampleReply(), {data, size}));
  return 0;
}
