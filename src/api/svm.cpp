#include "api/svm.h"

#include <bit>

#include "api/entry.h"
#include "api/memory.h"
#include "api/transfer.h"

namespace heddle::api {
namespace {

void* SVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  Context& owner = unwrap(context);
  const bool isFine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const cl_svm_mem_flags known =
      kKernelAccessFlags | (isFine ? CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS : 0);

  require((flags & ~known) == 0 && std::popcount(flags & kKernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "the flags {:#x} are unknown or exclude each other", flags);
  require(size > 0 && size <= owner.maxAllocationSize(), CL_INVALID_BUFFER_SIZE,
          "an allocation has from 1 to {} bytes, not {}", owner.maxAllocationSize(), size);
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment {} is not a power of two",
          alignment);

  const auto hasAtomics = [](const Ref<Device>& device) {
    return (device->description().svm & CL_DEVICE_SVM_ATOMICS) != 0;
  };
  require((flags & CL_MEM_SVM_ATOMICS) == 0 || std::ranges::all_of(owner.devices(), hasAtomics),
          CL_INVALID_VALUE, "a device of the context lacks SVM atomics");

  const Sharing sharing = isFine ? Sharing::FineSvm : Sharing::CoarseSvm;
  return owner.sharedMemory().add({.sharing = sharing, .flags = flags, .size = size},
                                  owner.allocateShared(size, alignment));
}

void SVMFree(cl_context context, void* pointer) {
  SharedMemory& memory = unwrap(context).sharedMemory();
  require(pointer == nullptr || memory.free(pointer), CL_INVALID_VALUE,
          "the pointer is not the start of an allocation");
}

void enqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointerList,
                    void (*callback)(cl_command_queue, cl_uint, void**, void*), void* userData,
                    cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  const auto given = listOf(count, pointerList, "pointers");

  const auto free = [=, pointers = std::vector(given.begin(), given.end()),
                     &memory = submission.context().sharedMemory()]() mutable {
    if (callback != nullptr) return callback(queue, count, pointers.data(), userData);
    for (void* pointer : pointers) {
      memory.free(pointer);
    }
  };
  submission.submit(HostCall(CL_COMMAND_SVM_FREE, free));
}

void enqueueSVMMemcpy(cl_command_queue queue, cl_bool isBlocking, void* to, const void* from,
                      size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  submission.submit(pointerCopy(submission, CL_COMMAND_SVM_MEMCPY, to, from, size));
}

void enqueueSVMMemFill(cl_command_queue queue, void* to, const void* pattern, size_t patternSize,
                       size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(
      pointerFill(submission, CL_COMMAND_SVM_MEMFILL, to, pattern, patternSize, size));
}

void commandSVMMemcpyKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                         const cl_properties* properties, void* to, const void* from, size_t size,
                         cl_uint waitCount, const cl_sync_point_khr* waitList,
                         cl_sync_point_khr* syncPoint, cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(pointerCopy(recorder, CL_COMMAND_SVM_MEMCPY, to, from, size));
}

void commandSVMMemFillKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                          const cl_properties* properties, void* to, const void* pattern,
                          size_t patternSize, size_t size, cl_uint waitCount,
                          const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                          cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(pointerFill(recorder, CL_COMMAND_SVM_MEMFILL, to, pattern, patternSize, size));
}

void enqueueSVMMap(cl_command_queue queue, cl_bool isBlocking, cl_map_flags flags, void* pointer,
                   size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
  checkRange(submission.context(), pointer, size);
  checkMapFlags(flags);
  submission.submit(CL_COMMAND_SVM_MAP);
}

void enqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount,
                     const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(pointer != nullptr, CL_INVALID_VALUE, "the pointer is NULL");
  submission.submit(CL_COMMAND_SVM_UNMAP);
}

void enqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers,
                          const size_t* sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(count > 0 && pointers != nullptr, CL_INVALID_VALUE, "the list of pointers is empty");
  for (cl_uint index = 0; index < count; ++index) {
    require(pointers[index] != nullptr, CL_INVALID_VALUE, "pointer {} is NULL", index);
    checkRange(submission.context(), pointers[index], sizes != nullptr ? sizes[index] : 0);
  }
  checkMigrationFlags(flags);
  submission.submit(CL_COMMAND_SVM_MIGRATE_MEM);
}

}  // namespace

void checkRange(Context& context, const void* pointer, size_t size) {
  require(pointer != nullptr || size == 0, CL_INVALID_VALUE, "a pointer is NULL");

  const auto block = context.sharedMemory().find(pointer);
  const size_t room =
      block ? block->sizeFrom(pointer) : SIZE_MAX - reinterpret_cast<std::uintptr_t>(pointer);
  require(size <= room, CL_INVALID_VALUE, "{} bytes run past the end of the allocation", size);
}

Copy pointerCopy(Setting setting, cl_command_type type, void* to, const void* from, size_t size) {
  if (size == 0) return {setting.device, type, {}, {}, {0, 1, 1}};

  checkRange(setting.context, to, size);
  checkRange(setting.context, from, size);
  return withoutOverlap({setting.device, type, placeOnHost(to), placeOnHost(from), {size, 1, 1}});
}

Fill pointerFill(Setting setting, cl_command_type type, void* to, const void* pattern,
                 size_t patternSize, size_t size) {
  auto bytes = readPattern(pattern, patternSize, size);
  if (size == 0) return {setting.device, type, {}, {0, 1, 1}, std::move(bytes)};

  checkRange(setting.context, to, size);
  require(reinterpret_cast<std::uintptr_t>(to) % patternSize == 0, CL_INVALID_VALUE,
          "the pointer is not aligned to the pattern's size");
  return {setting.device, type, placeOnHost(to), {size, 1, 1}, std::move(bytes)};
}

void addSvmEntries(Dispatch& table) {
  table.clSVMAlloc = entryWithoutCode<SVMAlloc>;
  table.clSVMFree = entryWithoutCode<SVMFree>;
  table.clEnqueueSVMFree = entry<enqueueSVMFree>;
  table.clEnqueueSVMMemcpy = entry<enqueueSVMMemcpy>;
  table.clEnqueueSVMMemFill = entry<enqueueSVMMemFill>;
  table.clEnqueueSVMMap = entry<enqueueSVMMap>;
  table.clEnqueueSVMUnmap = entry<enqueueSVMUnmap>;
  table.clEnqueueSVMMigrateMem = entry<enqueueSVMMigrateMem>;
  table.offer("clCommandSVMMemcpyKHR", entry<commandSVMMemcpyKHR>);
  table.offer("clCommandSVMMemFillKHR", entry<commandSVMMemFillKHR>);
}

}  // namespace heddle::api
