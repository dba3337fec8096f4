// The commands that only move memory between the host and a device: maps, unmaps and migrations.
#include "api/entry.h"
#include "api/memory.h"
#include "api/transfer.h"
#include "runtime/check_reports.h"

namespace heddle::api {
namespace {

// Mapping the very same region again is harmless, and programs that never unmap rely on it.
void checkIsNotMappedForWriting(Memory& buffer, ByteRange range) {
  const Mappings::Overlap overlap = buffer.mappings().overlapOf(range);
  require(overlap != Mappings::Overlap::Partial, CL_INVALID_OPERATION,
          "part of the region is already mapped for writing");
  if (overlap == Mappings::Overlap::Same)
    reportMistake("clEnqueueMapBuffer maps a region for writing that is already mapped so");
}

void* enqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                       cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& buffer = unwrapBuffer(submission.context(), handle);
  require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
  checkBounds(buffer, offset, size);
  checkHostMayMap(buffer, flags);
  if ((flags & ~CL_MAP_READ) != 0) checkIsNotMappedForWriting(buffer, {offset, offset + size});
  return submitMap(submission, CL_COMMAND_MAP_BUFFER, {buffer, offset}, {size, 1, 1}, flags);
}

void enqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory& memory = unwrapIn(submission.context(), handle);
  require(memory.type() != CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "a pipe has no mappings");

  const auto written =
      memory.mappings().count() == 0
          ? std::nullopt
          : memory.mappings().remove(static_cast<std::byte*>(pointer) - memory.addressIn(nullptr));
  require(written.has_value(), CL_INVALID_VALUE, "the pointer is not one of the object's mappings");
  submission.submit(
      Migration(CL_COMMAND_UNMAP_MEM_OBJECT, {{memory, nullptr, *written, Use::Overwrite}}));
}

void enqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                              cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(count > 0 && objects != nullptr, CL_INVALID_VALUE, "the list of objects is empty");
  MemoryDomain* domain =
      (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? nullptr : submission.device().memoryDomain();
  const bool keepsContent = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0;

  std::vector<Access> accesses;
  for (cl_mem object : std::span(objects, count)) {
    Memory& memory = unwrapIn(submission.context(), object);
    accesses.push_back(
        {memory, domain, {0, memory.size()}, keepsContent ? Use::Read : Use::Overwrite});
  }
  checkMigrationFlags(flags);
  submission.submit(Migration(CL_COMMAND_MIGRATE_MEM_OBJECTS, std::move(accesses)));
}

}  // namespace

void* submitMap(const Submission& submission, cl_command_type type, const Place& place,
                Size3 region, cl_map_flags flags) {
  const ByteRange extent = place.extentOf(region);
  const bool isDense = extent.size() == region[0] * region[1] * region[2];
  const bool needsContent = flags != CL_MAP_WRITE_INVALIDATE_REGION || !isDense;
  Migration map(type, {{place.memory, nullptr, needsContent ? extent : ByteRange(), Use::Read}});

  Mappings& mappings = place.memory->mappings();
  mappings.add(extent.begin, (flags & ~CL_MAP_READ) != 0 ? extent.size() : 0);
  try {
    submission.submit(std::move(map));
  } catch (...) {
    mappings.remove(extent.begin);
    throw;
  }
  return place.boxIn(nullptr).start;
}

void addMapEntries(Dispatch& table) {
  table.clEnqueueMapBuffer = entry<enqueueMapBuffer>;
  table.clEnqueueUnmapMemObject = entry<enqueueUnmapMemObject>;
  table.clEnqueueMigrateMemObjects = entry<enqueueMigrateMemObjects>;
}

}  // namespace heddle::api
