// image-constants: reads each field of an image argument's description once, at the kernel's start,
// and puts in constants for those that are known: the width of offsets, and a format that the
// variant fixes. This is safe because an image argument is never null and its description never
// changes.
#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// `kernel` has all calls inlined. Returns the number of images.
unsigned foldImageDescriptions(llvm::Function& kernel, const protocol::VariantT* variant,
                               const protocol::KernelT& description);

}  // namespace heddle::compiler
