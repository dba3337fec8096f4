// cl_intel_unified_shared_memory.
#include <bit>

#include "api/entry.h"
#include "api/memory.h"
#include "api/properties.h"
#include "api/reply.h"
#include "api/svm.h"

namespace heddle::api {
namespace {

void* allocate(Sharing sharing, Context& context, Device* device,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  constexpr cl_bitfield kPlacements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  const cl_bitfield known =
      CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (sharing == Sharing::SharedUsm ? kPlacements : 0);

  const PropertyList<cl_mem_properties_intel> list(properties, {CL_MEM_ALLOC_FLAGS_INTEL},
                                                   CL_INVALID_PROPERTY);
  const cl_bitfield flags = list.find(CL_MEM_ALLOC_FLAGS_INTEL).value_or(0);
  require((flags & ~known) == 0 && (flags & kPlacements) != kPlacements, CL_INVALID_PROPERTY,
          "the allocation flags {:#x} are unknown or exclude each other", flags);
  require(device == nullptr || context.contains(*device), CL_INVALID_DEVICE,
          "the device is not in the context");
  require(size > 0 && size <= context.maxAllocationSize(), CL_INVALID_BUFFER_SIZE,
          "an allocation has from 1 to {} bytes, not {}", context.maxAllocationSize(), size);
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment {} is not a power of two",
          alignment);

  return context.sharedMemory().add(
      {.sharing = sharing, .flags = flags, .device = device, .size = size},
      context.allocateShared(size, alignment, sharing == Sharing::DeviceUsm));
}

void* hostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size,
                        cl_uint alignment) {
  return allocate(Sharing::HostUsm, unwrap(context), nullptr, properties, size, alignment);
}

void* deviceMemAllocINTEL(cl_context context, cl_device_id device,
                          const cl_mem_properties_intel* properties, size_t size,
                          cl_uint alignment) {
  Context& owner = unwrap(context);
  return allocate(Sharing::DeviceUsm, owner, &unwrap(device), properties, size, alignment);
}

void* sharedMemAllocINTEL(cl_context context, cl_device_id device,
                          const cl_mem_properties_intel* properties, size_t size,
                          cl_uint alignment) {
  Context& owner = unwrap(context);
  Device* target = device != nullptr ? &unwrap(device) : nullptr;
  return allocate(Sharing::SharedUsm, owner, target, properties, size, alignment);
}

void memFreeINTEL(cl_context context, void* pointer) {
  SharedMemory& memory = unwrap(context).sharedMemory();
  require(pointer == nullptr || memory.free(pointer), CL_INVALID_VALUE,
          "the pointer is not the start of an allocation");
}

void memBlockingFreeINTEL(cl_context context, void* pointer) {
  Context& owner = unwrap(context);
  if (const auto block = owner.sharedMemory().find(pointer)) Queue::finishUsersOf(*block, owner);
  memFreeINTEL(context, pointer);
}

cl_unified_shared_memory_type_intel memoryTypeOf(Sharing sharing) {
  switch (sharing) {
    case Sharing::HostUsm: return CL_MEM_TYPE_HOST_INTEL;
    case Sharing::DeviceUsm: return CL_MEM_TYPE_DEVICE_INTEL;
    case Sharing::SharedUsm: return CL_MEM_TYPE_SHARED_INTEL;
    default: return CL_MEM_TYPE_UNKNOWN_INTEL;
  }
}

void getMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name,
                          size_t capacity, void* value, size_t* size) {
  const auto found = unwrap(context).sharedMemory().find(pointer);
  const SharedBlock block = found && !found->isSvm() ? *found : SharedBlock{};
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return reply.with<cl_uint>(memoryTypeOf(block.sharing));
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.with<void*>(block.start);
    case CL_MEM_ALLOC_SIZE_INTEL: return reply.with<size_t>(block.size);
    case CL_MEM_ALLOC_DEVICE_INTEL: return reply.with<cl_device_id>(wrap(block.device.get()));
    case CL_MEM_ALLOC_FLAGS_INTEL: return reply.with<cl_mem_alloc_flags_intel>(block.flags);
    default: unknownQuery(name);
  }
}

void enqueueMemFillINTEL(cl_command_queue queue, void* to, const void* pattern, size_t patternSize,
                         size_t size, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(
      pointerFill(submission, CL_COMMAND_MEMFILL_INTEL, to, pattern, patternSize, size));
}

void enqueueMemsetINTEL(cl_command_queue queue, void* to, cl_int value, size_t size,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  enqueueMemFillINTEL(queue, to, &byte, sizeof byte, size, waitCount, waitList, event);
}

void enqueueMemcpyINTEL(cl_command_queue queue, cl_bool isBlocking, void* to, const void* from,
                        size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  submission.submit(pointerCopy(submission, CL_COMMAND_MEMCPY_INTEL, to, from, size));
}

void enqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t size,
                            cl_mem_migration_flags flags, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  checkRange(submission.context(), pointer, size);
  checkMigrationFlags(flags);
  submission.submit(CL_COMMAND_MIGRATEMEM_INTEL);
}

void enqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t size,
                           cl_mem_advice_intel advice, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  checkRange(submission.context(), pointer, size);
  require(advice == 0, CL_INVALID_VALUE, "unknown advice {:#x}", advice);
  submission.submit(CL_COMMAND_MEMADVISE_INTEL);
}

}  // namespace

void addUsmEntries(Dispatch& table) {
  table.offer("clHostMemAllocINTEL", entry<hostMemAllocINTEL>);
  table.offer("clDeviceMemAllocINTEL", entry<deviceMemAllocINTEL>);
  table.offer("clSharedMemAllocINTEL", entry<sharedMemAllocINTEL>);
  table.offer("clMemFreeINTEL", entry<memFreeINTEL>);
  table.offer("clMemBlockingFreeINTEL", entry<memBlockingFreeINTEL>);
  table.offer("clGetMemAllocInfoINTEL", entry<getMemAllocInfoINTEL>);
  table.offer("clEnqueueMemFillINTEL", entry<enqueueMemFillINTEL>);
  table.offer("clEnqueueMemsetINTEL", entry<enqueueMemsetINTEL>);
  table.offer("clEnqueueMemcpyINTEL", entry<enqueueMemcpyINTEL>);
  table.offer("clEnqueueMigrateMemINTEL", entry<enqueueMigrateMemINTEL>);
  table.offer("clEnqueueMemAdviseINTEL", entry<enqueueMemAdviseINTEL>);
}

}  // namespace heddle::api
