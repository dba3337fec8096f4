#pragma once

#include "protocol/messages_generated.h"

namespace heddle::compiler {

// Names of values make IR easier to read, and slower to work on.
enum class ValueNames { Discard, Keep };

// Runs one build. A failure is reported in the reply, not thrown.
protocol::ReplyT build(const protocol::RequestT& request, ValueNames names);

}  // namespace heddle::compiler
