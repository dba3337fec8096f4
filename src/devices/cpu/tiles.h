#pragma once

#include "runtime/device.h"

namespace heddle::protocol {
struct KernelT;
}

namespace heddle::cpu {

// regrouping: the compiler has found that the kernel asks nothing about its group and has no local
// memory, barrier or sub-group function, so any groups will do.
//
// Chooses the groups for such a kernel: long rows, so that memory is accessed in order, and a few
// of them together, so that neighbours share what they load. If the code `mayChange` midway, they
// are as tall as a variant is likely to want.
runtime::Size3 chooseTile(const protocol::KernelT& kernel, const runtime::Size3& global,
                          unsigned threads, bool mayChange);

// Whether tiles of that height, which were chosen for other code, hold only whole packets of
// `kernel`. A packet is the block of work-items that runs together in vectors.
bool holdsWholePackets(const protocol::KernelT& kernel, std::size_t rows);

}  // namespace heddle::cpu
