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
    return {buffer, offset, rowPitch, slicePitch};
  }

  Place onHost(const void* pointer) const {
    Place place = placeOnHost(pointer, rowPitch, slicePitch);
    place.offset += offset;
    return place;
  }
};

Place placeIn(Memory& buffer, size_t offset, size_t size) {
  checkBounds(buffer, offset, size);
  return {buffer, offset};
}

void enqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking, size_t offset,
                       size_t size, void* pointer, cl_uint waitCount, const cl_event* waitList,
                       cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& source = unwrapBuffer(submission.context(), buffer);
  const Place from = placeIn(source, offset, size);
  const Place to = placeOnHost(pointer);
  checkHostMayRead(source);
  submission.submit(Copy(submission.device(), CL_COMMAND_READ_BUFFER, to, from, {size, 1, 1}));
}

void enqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking, size_t offset,
                        size_t size, const void* pointer, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  Memory& target = unwrapBuffer(submission.context(), buffer);
  const Place to = placeIn(target, offset, size);
  const Place from = placeOnHost(pointer);
  checkHostMayWrite(target);
  submission.submit(Copy(submission.device(), CL_COMMAND_WRITE_BUFFER, to, from, {size, 1, 1}));
}

Copy bufferCopy(Setting setting, cl_mem source, cl_mem target, size_t sourceOffset,
                size_t targetOffset, size_t size) {
  const Place from = placeIn(unwrapBuffer(setting.context, source), sourceOffset, size);
  const Place to = placeIn(unwrapBuffer(setting.context, target), targetOffset, size);
  return withoutOverlap({setting.device, CL_COMMAND_COPY_BUFFER, to, from, {size, 1, 1}});
}

void enqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                       size_t targetOffset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(bufferCopy(submission, source, target, sourceOffset, targetOffset, size));
}

void commandCopyBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                          const cl_properties* properties, cl_mem source, cl_mem target,
                          size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                          const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                          cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(bufferCopy(recorder, source, target, sourceOffset, targetOffset, size));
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
  submission.submit(Copy(submission.device(), CL_COMMAND_READ_BUFFER_RECT, to, from, size));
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
  submission.submit(Copy(submission.device(), CL_COMMAND_WRITE_BUFFER_RECT, to, from, size));
}

Copy rectangleCopy(Setting setting, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                   const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch,
                   size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch) {
  Memory& sourceBuffer = unwrapBuffer(setting.context, source);
  Memory& targetBuffer = unwrapBuffer(setting.context, target);
  const Size3 size = readRegion(region);
  const Place from =
      Rectangle(sourceOrigin, size, sourceRowPitch, sourceSlicePitch).in(sourceBuffer);
  const Place to = Rectangle(targetOrigin, size, targetRowPitch, targetSlicePitch).in(targetBuffer);

  require(source != target || to.rowPitch == from.rowPitch || to.slicePitch == from.slicePitch,
          CL_INVALID_VALUE, "a copy within one buffer has different pitches on its two sides");
  return withoutOverlap({setting.device, CL_COMMAND_COPY_BUFFER_RECT, to, from, size});
}

void enqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                           const size_t* sourceOrigin, const size_t* targetOrigin,
                           const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                           size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(rectangleCopy(submission, source, target, sourceOrigin, targetOrigin, region,
                                  sourceRowPitch, sourceSlicePitch, targetRowPitch,
                                  targetSlicePitch));
}

void commandCopyBufferRectKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                              const cl_properties* properties, cl_mem source, cl_mem target,
                              const size_t* sourceOrigin, const size_t* targetOrigin,
                              const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                              size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                              const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                              cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(rectangleCopy(recorder, source, target, sourceOrigin, targetOrigin, region,
                                sourceRowPitch, sourceSlicePitch, targetRowPitch,
                                targetSlicePitch));
}

Fill bufferFill(Setting setting, cl_mem buffer, const void* pattern, size_t patternSize,
                size_t offset, size_t size) {
  const Place to = placeIn(unwrapBuffer(setting.context, buffer), offset, size);
  auto bytes = readPattern(pattern, patternSize, size);
  require(offset % patternSize == 0, CL_INVALID_VALUE,
          "the offset {} is not a multiple of the pattern's size", offset);
  return {setting.device, CL_COMMAND_FILL_BUFFER, to, {size, 1, 1}, std::move(bytes)};
}

void enqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                       size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(bufferFill(submission, buffer, pattern, patternSize, offset, size));
}

void commandFillBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                          const cl_properties* properties, cl_mem buffer, const void* pattern,
                          size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                          const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                          cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(bufferFill(recorder, buffer, pattern, patternSize, offset, size));
}

}  // namespace

Place placeOnHost(const void* pointer, size_t rowPitch, size_t slicePitch) {
  require(pointer != nullptr, CL_INVALID_VALUE, "the pointer is NULL");
  return {nullptr, reinterpret_cast<std::uintptr_t>(pointer), rowPitch, slicePitch};
}

Copy withoutOverlap(Copy copy) {
  require(!copy.overlapsItself(), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return copy;
}

void addTransferEntries(Dispatch& table) {
  table.clEnqueueReadBuffer = entry<enqueueReadBuffer>;
  table.clEnqueueWriteBuffer = entry<enqueueWriteBuffer>;
  table.clEnqueueCopyBuffer = entry<enqueueCopyBuffer>;
  table.clEnqueueReadBufferRect = entry<enqueueReadBufferRect>;
  table.clEnqueueWriteBufferRect = entry<enqueueWriteBufferRect>;
  table.clEnqueueCopyBufferRect = entry<enqueueCopyBufferRect>;
  table.clEnqueueFillBuffer = entry<enqueueFillBuffer>;
  table.offer("clCommandCopyBufferKHR", entry<commandCopyBufferKHR>);
  table.offer("clCommandCopyBufferRectKHR", entry<commandCopyBufferRectKHR>);
  table.offer("clCommandFillBufferKHR", entry<commandFillBufferKHR>);
}

}  // namespace heddle::api
