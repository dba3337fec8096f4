// The checks that all kinds of memory object share.
#pragma once

#include "api/handles.h"
#include "runtime/memory.h"

namespace heddle::api {

inline constexpr cl_mem_flags kKernelAccessFlags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags kHostPointerFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void checkMemoryFlags(cl_mem_flags flags);
void checkHostPointer(cl_mem_flags flags, const void* hostPointer);

// The flags of a view of `parent`, with those that it inherits.
cl_mem_flags flagsOfView(const Memory& parent, cl_mem_flags flags);

void checkHostMayRead(const Memory& memory);
void checkHostMayWrite(const Memory& memory);
void checkMapFlags(cl_map_flags flags);
void checkHostMayMap(const Memory& memory, cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);

// The pattern of a fill, which must divide its size.
std::vector<std::byte> readPattern(const void* pattern, size_t patternSize, size_t size);

Memory& unwrapBuffer(const Context& context, cl_mem handle);
void checkBounds(const Memory& buffer, size_t offset, size_t size);

}  // namespace heddle::api
