#include "api/transfer.h"

#include "api/entry.h"
#include "api/memory.h"

namespace heddle::api {
namespace {

size_t multiplyAdd(size_t factor, size_t otherFactor, size_t addend) {
  size_t result = 0;
  require(!__builtin_mul_overflow(factor, otherFactor, &result) &&
              !__builtin_add_overflow(result, addend, &result),
          CL_INVALID_VALUE, "the region's offsets overflow");
  return result;
}

Size3 readRegion(const size_t* region) {
  require(region != nullptr, CL_INVALID_VALUE, "the region is NULL");
  require(region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "the region is empty");
  return {region[0], region[1], region[2]};
}

// Where a region lies in memory, in bytes.
struct Rectangle {
  size_t rowPitch, slicePitch, offset, extent;

  Rectangle(const size_t* origin, Size3 region, size_t givenRowPitch, size_t givenSlicePitch)
      : rowPitch(givenRowPitch != 0 ? givenRowPitch : region[0]) {
    require(origin != nullptr, CL_INVALID_VALUE, "an origin is NULL");
    require(rowPitch >= region[0], CL_INVALID_VALUE, "the row pitch {} is less than a row of {}",
            rowPitch, region[0]);

    const size_t sliceSize = multiplyAdd(region[1], rowPitch, 0);
    slicePitch = givenSlicePitch != 0 ? givenSlicePitch : sliceSize;
    require(slicePitch >= sliceSize && slicePitch % rowPitch == 0, CL_INVALID_VALUE,
            "the slice pitch {} is less than a slice or not a multiple of the row pitch",
            slicePitch);

    offset = offsetOf(origin[0], origin[1], origin[2]);
    extent = offsetOf(region[0], region[1] - 1, region[2] - 1);
  }

  size_t offsetOf(size_t byte, size_t row, size_t slice) const {
    return multiplyAdd(slice, slicePitch, multiplyAdd(row, rowPitch, byte));
  }

  Place in(Memory& buffer) const {
    checkBounds(buffer, offset, extent);
    return {{buffer.data() + offset, rowPitch, slicePitch}, buffer};
  }

  Place onHost(const void* pointer) const {
    Place place = Place::onHost(pointer, rowPitch, slicePitch);
    place.box.start += offset;
    return place;
  }
};

Place placeIn(Memory& buffer, size_t offset, size_t size) {
  checkBounds(buffer, offset, size);
  return {{buffer.data() + offset}, buffer};
}

void enqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking, size_t offset,
                       size_t size, void* pointer, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& source = unwrapBuffer(submission.context(), buffer);
  const Place from = placeIn(source, offset, size);
  const Place to = Place::onHost(pointer);
  checkHostMayRead(source);
  submitCopy(submission, CL_COMMAND_READ_BUFFER, to, from, {size, 1, 1});
}

void enqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking, size_t offset,
                        size_t size, const void* pointer, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& target = unwrapBuffer(submission.context(), buffer);
  const Place to = placeIn(target, offset, size);
  const Place from = Place::onHost(pointer);
  checkHostMayWrite(target);
  submitCopy(submission, CL_COMMAND_WRITE_BUFFER, to, from, {size, 1, 1});
}

void enqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                       size_t targetOffset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  const Place from = placeIn(unwrapBuffer(submission.context(), source), sourceOffset, size);
  const Place to = placeIn(unwrapBuffer(submission.context(), target), targetOffset, size);
  checkNoOverlap(to.box, from.box, {size, 1, 1});
  submitCopy(submission, CL_COMMAND_COPY_BUFFER, to, from, {size, 1, 1});
}

void enqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking,
                           const size_t* origin, const size_t* hostOrigin, const size_t* region,
                           size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                           size_t hostSlicePitch, void* pointer, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& source = unwrapBuffer(submission.context(), buffer);
  const Size3 size = readRegion(region);
  const Place from = Rectangle(origin, size, rowPitch, slicePitch).in(source);
  const Place to = Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(pointer);
  checkHostMayRead(source);
  submitCopy(submission, CL_COMMAND_READ_BUFFER_RECT, to, from, size);
}

void enqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking,
                            const size_t* origin, const size_t* hostOrigin, const size_t* region,
                            size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                            size_t hostSlicePitch, const void* pointer, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& target = unwrapBuffer(submission.context(), buffer);
  const Size3 size = readRegion(region);
  const Place to = Rectangle(origin, size, rowPitch, slicePitch).in(target);
  const Place from = Rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch).onHost(pointer);
  checkHostMayWrite(target);
  submitCopy(submission, CL_COMMAND_WRITE_BUFFER_RECT, to, from, size);
}

void enqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                           const size_t* sourceOrigin, const size_t* targetOrigin,
                           const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                           size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory& sourceBuffer = unwrapBuffer(submission.context(), source);
  Memory& targetBuffer = unwrapBuffer(submission.context(), target);
  const Size3 size = readRegion(region);
  const Place from =
      Rectangle(sourceOrigin, size, sourceRowPitch, sourceSlicePitch).in(sourceBuffer);
  const Place to = Rectangle(targetOrigin, size, targetRowPitch, targetSlicePitch).in(targetBuffer);

  require(source != target || to.box.rowPitch == from.box.rowPitch ||
              to.box.slicePitch == from.box.slicePitch,
          CL_INVALID_VALUE, "a copy within one buffer has different pitches on its two sides");
  checkNoOverlap(to.box, from.box, size);
  submitCopy(submission, CL_COMMAND_COPY_BUFFER_RECT, to, from, size);
}

void enqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                       size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  const Place to = placeIn(unwrapBuffer(submission.context(), buffer), offset, size);
  auto bytes = readPattern(pattern, patternSize, size);
  require(offset % patternSize == 0, CL_INVALID_VALUE,
          "the offset {} is not a multiple of the pattern's size", offset);
  submitFill(submission, CL_COMMAND_FILL_BUFFER, to, {size, 1, 1}, std::move(bytes));
}

void* enqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool isBlocking,
                       cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& buffer = unwrapBuffer(submission.context(), handle);
  require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
  checkBounds(buffer, offset, size);
  checkHostMayMap(buffer, flags);
  return submitMap(submission, CL_COMMAND_MAP_BUFFER, buffer, buffer.data() + offset,
                   (flags & ~CL_MAP_READ) != 0 ? size : 0);
}

void enqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory& memory = unwrapIn(submission.context(), handle);
  require(memory.type() != CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT, "a pipe has no mappings");
  require(memory.removeMapping(pointer), CL_INVALID_VALUE,
          "the pointer is not one of the object's mappings");
  submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT);
}

void enqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                              cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  require(count > 0 && objects != nullptr, CL_INVALID_VALUE, "the list of objects is empty");
  for (cl_mem object : std::span(objects, count)) {
    unwrapIn(submission.context(), object);
  }
  checkMigrationFlags(flags);
  submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS);
}

}  // namespace

Place Place::onHost(const void* pointer, size_t rowPitch, size_t slicePitch) {
  require(pointer != nullptr, CL_INVALID_VALUE, "the pointer is NULL");
  return {{static_cast<std::byte*>(const_cast<void*>(pointer)), rowPitch, slicePitch}};
}

void submitCopy(const Submission& submission, cl_command_type type, const Place& to,
                const Place& from, Size3 region) {
  submission.submit(type, region[0] * region[1] * region[2],
                    [=](Device& device) { device.copy(to.box, from.box, region); },
                    {to.box.start, from.box.start});
}

void submitFill(const Submission& submission, cl_command_type type, const Place& to, Size3 region,
                std::vector<std::byte> pattern) {
  submission.submit(
      type, region[0] * region[1] * region[2],
      [=, pattern = std::move(pattern)](Device& device) { device.fill(to.box, region, pattern); },
      {to.box.start});
}

// The rows of each box ascend in memory, so stepping through both as in a merge finds any two that
// overlap.
void checkNoOverlap(const Pitched& first, const Pitched& second, Size3 region) {
  const size_t rows = region[1] * region[2];
  const auto rowOf = [&](const Pitched& box, size_t row) {
    return box.start + (row % region[1] * box.rowPitch) + (row / region[1] * box.slicePitch);
  };
  const auto precedes = [&](const std::byte* row, const std::byte* other) {
    return row <= other && static_cast<size_t>(other - row) >= region[0];
  };
  if (precedes(rowOf(first, rows - 1), second.start)) return;
  if (precedes(rowOf(second, rows - 1), first.start)) return;

  for (size_t firstRow = 0, secondRow = 0; firstRow < rows && secondRow < rows;) {
    if (precedes(rowOf(first, firstRow), rowOf(second, secondRow))) {
      ++firstRow;
    } else {
      require(precedes(rowOf(second, secondRow), rowOf(first, firstRow)), CL_MEM_COPY_OVERLAP,
              "the source and the destination overlap");
      ++secondRow;
    }
  }
}

void* submitMap(const Submission& submission, cl_command_type type, Memory& memory, void* pointer,
                size_t writtenSize) {
  require(memory.addMapping(pointer, writtenSize), CL_INVALID_OPERATION,
          "part of the region is already mapped for writing");
  try {
    submission.submit(type, 0, [kept = Ref(memory)](Device&) {});
  } catch (...) {
    memory.removeMapping(pointer);
    throw;
  }
  return pointer;
}

void addTransferEntries(Dispatch& table) {
  table.clEnqueueReadBuffer = entry<enqueueReadBuffer>;
  table.clEnqueueWriteBuffer = entry<enqueueWriteBuffer>;
  table.clEnqueueCopyBuffer = entry<enqueueCopyBuffer>;
  table.clEnqueueReadBufferRect = entry<enqueueReadBufferRect>;
  table.clEnqueueWriteBufferRect = entry<enqueueWriteBufferRect>;
  table.clEnqueueCopyBufferRect = entry<enqueueCopyBufferRect>;
  table.clEnqueueFillBuffer = entry<enqueueFillBuffer>;
  table.clEnqueueMapBuffer = entry<enqueueMapBuffer>;
  table.clEnqueueUnmapMemObject = entry<enqueueUnmapMemObject>;
  table.clEnqueueMigrateMemObjects = entry<enqueueMigrateMemObjects>;
}

}  // namespace heddle::api
