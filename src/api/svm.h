// Commands on memory that is reached by pointer, for SVM and unified shared memory alike.
#pragma once

#include "api/transfer.h"

namespace heddle::api {

// Any memory of the process will do, but a range must not run past a block that Heddle allocated.
void checkRange(Context& context, const void* pointer, size_t size);

Copy pointerCopy(Setting setting, cl_command_type type, void* to, const void* from, size_t size);
Fill pointerFill(Setting setting, cl_command_type type, void* to, const void* pattern,
                 size_t patternSize, size_t size);

}  // namespace heddle::api
