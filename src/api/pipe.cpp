#include "runtime/pipe.h"

#include "api/entry.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

constexpr cl_mem_flags kPipeFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

cl_mem createPipe(cl_context context, cl_mem_flags flags, cl_uint packetSize, cl_uint maxPackets,
                  const cl_pipe_properties* properties) {
  Context& owner = unwrap(context);
  require((flags & ~kPipeFlags) == 0, CL_INVALID_VALUE, "a pipe cannot have the flags {:#x}",
          flags & ~kPipeFlags);
  require(properties == nullptr || *properties == 0, CL_INVALID_VALUE, "pipes take no properties");
  require(packetSize > 0 && packetSize <= kMaxPipePacketSize, CL_INVALID_PIPE_SIZE,
          "a packet has from 1 to {} bytes, not {}", kMaxPipePacketSize, packetSize);
  require(maxPackets > 0, CL_INVALID_PIPE_SIZE, "a pipe needs room for a packet");
  require(Pipe::sizeFor(packetSize, maxPackets) <= owner.maxAllocationSize(),
          CL_MEM_OBJECT_ALLOCATION_FAILURE, "a pipe has at most {} bytes",
          owner.maxAllocationSize());

  const Memory::Properties given(properties != nullptr ? 1 : 0);
  return publish(make<Pipe>(owner, flags != 0 ? flags : kPipeFlags, packetSize, maxPackets, given));
}

void getPipeInfo(cl_mem handle, cl_pipe_info name, size_t capacity, void* value, size_t* size) {
  const Memory& memory = unwrap(handle);
  require(memory.type() == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "the object is not a pipe");
  const auto& pipe = static_cast<const Pipe&>(memory);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_PIPE_PACKET_SIZE: return reply.with<cl_uint>(pipe.packetSize());
    case CL_PIPE_MAX_PACKETS: return reply.with<cl_uint>(pipe.capacity());
    case CL_PIPE_PROPERTIES: return reply.withList<cl_mem_properties>(pipe.properties());
    default: unknownQuery(name);
  }
}

}  // namespace

void addPipeEntries(Dispatch& table) {
  table.clCreatePipe = entry<createPipe>;
  table.clGetPipeInfo = entry<getPipeInfo>;
}

}  // namespace heddle::api
