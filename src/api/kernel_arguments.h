// What clSetKernelArg, clSetKernelArgSVMPointer and clSetKernelExecInfo do to a kernel.
#pragma once

#include "api/handles.h"

namespace heddle::api {

void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value);
void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer);
void setExecInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value);

}  // namespace heddle::api
