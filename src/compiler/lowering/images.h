// image-constants: hoists the loads from each image argument's descriptor to the kernel's entry,
// and folds the fields that are known: the width of offsets, and a format that the variant fixes.
//
//   for (...) use(image->format, image->size);   ->   s = image->size; for (...) use(RGBA8, s);
//
// This is safe because an image argument is never null and its descriptor never changes.
#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// `kernel` must have been through inlineCalls. Returns the number of image arguments.
unsigned foldImageDescriptions(llvm::Function& kernel, const protocol::VariantT* variant,
                               const protocol::KernelT& description);

}  // namespace heddle::compiler
