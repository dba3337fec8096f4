#pragma once

#include "api/handles.h"
#include "protocol/executable_generated.h"
#include "runtime/image.h"

namespace heddle::api {

// Throws unless it is an image.
Image& asImage(Memory& memory);

// Throws unless the image has the type that the argument declares, and allows its access.
void checkImageArgument(const protocol::ArgumentT& argument, const Image& image);

}  // namespace heddle::api
