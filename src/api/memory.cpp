#include "api/memory.h"

#include <bit>

#include "api/entry.h"
#include "api/properties.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

bool hasAtMostOne(cl_bitfield bits) {
  return std::popcount(bits) <= 1;
}

cl_mem createBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                  cl_mem_flags flags, size_t size, void* hostPointer) {
  Context& owner = unwrap(context);
  const PropertyList<cl_mem_properties> list(properties, {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT},
                                             CL_INVALID_PROPERTY);
  require(!list.find(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) || !owner.hasMemoryDomains(),
          CL_INVALID_PROPERTY, "a device of the context lacks cl_ext_buffer_device_address");
  checkMemoryFlags(flags);
  require(size > 0 && size <= owner.maxAllocationSize(), CL_INVALID_BUFFER_SIZE,
          "a buffer has from 1 to {} bytes, not {}", owner.maxAllocationSize(), size);
  checkHostPointer(flags, hostPointer);

  if (hostPointer != nullptr) {
    const auto block = owner.sharedMemory().find(hostPointer);
    require(!block || size <= block->sizeFrom(hostPointer), CL_INVALID_BUFFER_SIZE,
            "the buffer is larger than the shared memory at its host pointer");
  }

  const auto buffer = make<Memory>(owner, flags, size, hostPointer, list.words());
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    buffer->initialize({static_cast<std::byte*>(hostPointer)}, {size, 1, 1});
  }
  return publish(buffer);
}

cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer) {
  return createBufferWithProperties(context, nullptr, flags, size, hostPointer);
}

cl_mem createSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                       const void* info) {
  Memory& parent = unwrap(buffer);
  require(parent.type() == CL_MEM_OBJECT_BUFFER && parent.parent() == nullptr,
          CL_INVALID_MEM_OBJECT, "only a whole buffer can have sub-buffers");
  flags = flagsOfView(parent, flags);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
          "a sub-buffer is described by a cl_buffer_region");

  const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
  require(size > 0, CL_INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
  checkBounds(parent, origin, size);
  const size_t alignment = parent.context().devices().front()->description().bufferAlignment;
  require(origin % alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "the origin {} is not a multiple of {}", origin, alignment);
  return publish(make<Memory>(parent, flags, origin, size));
}

void retainMemObject(cl_mem memory) {
  retainObject(memory);
}

void releaseMemObject(cl_mem memory) {
  releaseObject(memory);
}

bool usesSvm(const Memory& memory) {
  const auto block = memory.context().sharedMemory().find(memory.hostPointer());
  return block && block->isSvm();
}

std::vector<cl_ulong> deviceAddressesOf(const Memory& memory) {
  require(memory.hasDeviceAddress(), CL_INVALID_OPERATION,
          "the buffer was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
  std::vector<cl_ulong> addresses;
  addresses.assign(memory.context().devices().size(),
                   reinterpret_cast<cl_ulong>(memory.addressIn(nullptr)));
  return addresses;
}

void getMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  Memory& memory = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_MEM_TYPE: return reply.with<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS: return reply.with<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE: return reply.with<size_t>(memory.size());
    case CL_MEM_HOST_PTR: return reply.with<void*>(memory.hostPointer());
    case CL_MEM_MAP_COUNT: return reply.with<cl_uint>(memory.mappings().count());
    case CL_MEM_REFERENCE_COUNT: return reply.with<cl_uint>(memory.applicationReferences());
    case CL_MEM_CONTEXT: return reply.with<cl_context>(wrap(&memory.context()));
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.with<cl_mem>(wrap(memory.parent()));
    case CL_MEM_OFFSET: return reply.with<size_t>(memory.offset());
    case CL_MEM_USES_SVM_POINTER: return reply.with<cl_bool>(usesSvm(memory));
    case CL_MEM_PROPERTIES: return reply.withList<cl_mem_properties>(memory.properties());
    case CL_MEM_DEVICE_ADDRESS_EXT: return reply.withList<cl_ulong>(deviceAddressesOf(memory));
    default: unknownQuery(name);
  }
}

void setMemObjectDestructorCallback(cl_mem handle, void (*callback)(cl_mem, void*),
                                    void* userData) {
  Memory& memory = unwrap(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is NULL");
  memory.destructorCallbacks().add([=] { callback(handle, userData); });
}

}  // namespace

void checkMemoryFlags(cl_mem_flags flags) {
  const cl_mem_flags unknown = flags & ~(kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags);
  require(unknown == 0, CL_INVALID_VALUE, "unknown memory flags {:#x}", unknown);
  require(hasAtMostOne(flags & kKernelAccessFlags) && hasAtMostOne(flags & kHostAccessFlags),
          CL_INVALID_VALUE, "the access flags {:#x} exclude each other", flags);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || hasAtMostOne(flags & kHostPointerFlags),
          CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes allocating and copying");
}

void checkHostPointer(cl_mem_flags flags, const void* hostPointer) {
  const bool isNeeded = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(isNeeded == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only those");
}

cl_mem_flags flagsOfView(const Memory& parent, cl_mem_flags flags) {
  checkMemoryFlags(flags);
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE,
          "the flags about the host pointer are inherited");

  const auto inherit = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags inherited = parent.flags() & group;
    require(own == 0 || own == narrowest || own == inherited || (inherited & ~widest) == 0,
            CL_INVALID_VALUE, "the flags allow access that the parent's do not");
    return own != 0 ? own : inherited;
  };
  return inherit(kKernelAccessFlags, CL_MEM_READ_WRITE, 0) |
         inherit(kHostAccessFlags, 0, CL_MEM_HOST_NO_ACCESS) | (parent.flags() & kHostPointerFlags);
}

void checkHostMayRead(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
}

void checkHostMayWrite(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
}

void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0,
          CL_INVALID_VALUE, "the map flags {:#x} are unknown or exclude each other", flags);
}

void checkHostMayMap(const Memory& memory, cl_map_flags flags) {
  checkMapFlags(flags);
  if ((flags & CL_MAP_READ) != 0) checkHostMayRead(memory);
  if ((flags & ~CL_MAP_READ) != 0) checkHostMayWrite(memory);
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE, "unknown migration flags {:#x}", flags);
}

std::vector<std::byte> readPattern(const void* pattern, size_t patternSize, size_t size) {
  require(pattern != nullptr, CL_INVALID_VALUE, "the pattern is NULL");
  require(std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16), CL_INVALID_VALUE,
          "a pattern's size is a power of two up to 128, not {}", patternSize);
  require(size % patternSize == 0, CL_INVALID_VALUE,
          "the size {} is not a multiple of the pattern's", size);

  const auto* bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + patternSize};
}

Memory& unwrapBuffer(const Context& context, cl_mem handle) {
  Memory& memory = unwrapIn(context, handle);
  require(memory.type() == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT,
          "the memory object is not a buffer");
  return memory;
}

void checkBounds(const Memory& buffer, size_t offset, size_t size) {
  require(offset <= buffer.size() && size <= buffer.size() - offset, CL_INVALID_VALUE,
          "{} bytes at offset {} do not fit a buffer of {}", size, offset, buffer.size());
}

void addMemoryEntries(Dispatch& table) {
  table.clCreateBuffer = entry<createBuffer>;
  table.clCreateBufferWithProperties = entry<createBufferWithProperties>;
  table.clCreateSubBuffer = entry<createSubBuffer>;
  table.clRetainMemObject = entry<retainMemObject>;
  table.clReleaseMemObject = entry<releaseMemObject>;
  table.clGetMemObjectInfo = entry<getMemObjectInfo>;
  table.clSetMemObjectDestructorCallback = entry<setMemObjectDestructorCallback>;
}

}  // namespace heddle::api
