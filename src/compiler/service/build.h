#pragma once

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// Names of values make IR easier to read, and slower to work on.
enum class ValueNames { Discard, Keep };

// One whole build. A failure is a reply like any other.
protocol::ReplyT build(const protocol::RequestT& request, ValueNames names);

}  // namespace heddle::compiler
