#include "api/entry.h"
#include "api/image.h"
#include "api/memory.h"
#include "api/transfer.h"

namespace heddle::api {
namespace {

// The part of an image that a command names.
struct Part {
  Part(Setting setting, cl_mem handle, const size_t* givenOrigin, const size_t* givenRegion)
      : image(asImage(unwrapIn(setting.context, handle))) {
    require(givenOrigin != nullptr && givenRegion != nullptr, CL_INVALID_VALUE,
            "an origin or the region is NULL");
    const ImageLayout& layout = image.layout();
    const Size3 origin = inLayoutOrder(givenOrigin);
    const Size3 region = inLayoutOrder(givenRegion);

    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t size = layout.size[axis];
      require(region[axis] > 0, CL_INVALID_VALUE, "the region is empty");
      require(origin[axis] < size && region[axis] <= size - origin[axis], CL_INVALID_VALUE,
              "{} pixels from {} do not fit a side of {}", region[axis], origin[axis], size);
    }
    place = {image, layout.offsetOf(origin), layout.rowPitch, layout.slicePitch};
    bytes = layout.inBytes(region);
  }

  // Commands give the layer of a 1D array as their second coordinate, where the layout has it as
  // the third.
  bool swapsAxes() const { return image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY; }

  Size3 inLayoutOrder(const size_t* numbers) const {
    return swapsAxes() ? Size3{numbers[0], numbers[2], numbers[1]}
                       : Size3{numbers[0], numbers[1], numbers[2]};
  }

  // The same pixels, in the order of the command's numbers.
  Part inCommandOrder() const {
    Part part = *this;
    if (swapsAxes()) {
      std::swap(part.place.rowPitch, part.place.slicePitch);
      std::swap(part.bytes[1], part.bytes[2]);
    }
    return part;
  }

  Place onHost(const void* pointer, size_t rowPitch, size_t slicePitch) const {
    const auto [rowSize, rows, slices] = bytes;
    require(slicePitch == 0 || image.layout().hasSlices(), CL_INVALID_VALUE,
            "a 1D or 2D image has no slice pitch");

    if (rowPitch == 0) rowPitch = rowSize;
    require(rowPitch >= rowSize && rowPitch <= PTRDIFF_MAX / rows, CL_INVALID_VALUE,
            "the row pitch {} does not suit {} rows of {} bytes", rowPitch, rows, rowSize);
    if (slicePitch == 0) slicePitch = rowPitch * rows;
    require(slicePitch >= rowPitch * rows && slicePitch <= PTRDIFF_MAX / slices, CL_INVALID_VALUE,
            "the slice pitch {} does not suit {} slices of {} bytes", slicePitch, slices,
            rowPitch * rows);
    return placeOnHost(pointer, rowPitch, slicePitch);
  }

  Place packedIn(cl_mem handle, size_t offset) const {
    Memory& buffer = unwrapBuffer(image.context(), handle);
    require(image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer,
            CL_INVALID_MEM_OBJECT, "the image is a view of this very buffer");

    const auto [rowSize, rows, slices] = bytes;
    checkBounds(buffer, offset, rowSize * rows * slices);
    return {buffer, offset, rowSize, rowSize * rows};
  }

  Image& image;
  Place place;
  Size3 bytes;
};

void enqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool isBlocking,
                      const size_t* origin, const size_t* region, size_t rowPitch,
                      size_t slicePitch, void* pointer, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  const Part from(submission, image, origin, region);
  const Place to = from.onHost(pointer, rowPitch, slicePitch);
  checkHostMayRead(from.image);
  submission.submit(Copy(submission.device(), CL_COMMAND_READ_IMAGE, to, from.place, from.bytes));
}

void enqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool isBlocking,
                       const size_t* origin, const size_t* region, size_t rowPitch,
                       size_t slicePitch, const void* pointer, cl_uint waitCount,
                       const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  const Part to(submission, image, origin, region);
  const Place from = to.onHost(pointer, rowPitch, slicePitch);
  checkHostMayWrite(to.image);
  submission.submit(Copy(submission.device(), CL_COMMAND_WRITE_IMAGE, to.place, from, to.bytes));
}

Copy imageCopy(Setting setting, cl_mem source, cl_mem target, const size_t* sourceOrigin,
               const size_t* targetOrigin, const size_t* region) {
  const Part from = Part(setting, source, sourceOrigin, region).inCommandOrder();
  const Part to = Part(setting, target, targetOrigin, region).inCommandOrder();

  const HeddleFormat& fromFormat = from.image.layout().format;
  const HeddleFormat& toFormat = to.image.layout().format;
  require(fromFormat.order == toFormat.order && fromFormat.dataType == toFormat.dataType,
          CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  return withoutOverlap({setting.device, CL_COMMAND_COPY_IMAGE, to.place, from.place, to.bytes});
}

void enqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
                      const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                      cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(imageCopy(submission, source, target, sourceOrigin, targetOrigin, region));
}

void commandCopyImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                         const cl_properties* properties, cl_mem source, cl_mem target,
                         const size_t* sourceOrigin, const size_t* targetOrigin,
                         const size_t* region, cl_uint waitCount, const cl_sync_point_khr* waitList,
                         cl_sync_point_khr* syncPoint, cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(imageCopy(recorder, source, target, sourceOrigin, targetOrigin, region));
}

Copy copyToBuffer(Setting setting, cl_mem image, cl_mem buffer, const size_t* origin,
                  const size_t* region, size_t offset) {
  const Part from(setting, image, origin, region);
  return {setting.device, CL_COMMAND_COPY_IMAGE_TO_BUFFER, from.packedIn(buffer, offset),
          from.place, from.bytes};
}

void enqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                              const size_t* origin, const size_t* region, size_t offset,
                              cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(copyToBuffer(submission, image, buffer, origin, region, offset));
}

void commandCopyImageToBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                 const cl_properties* properties, cl_mem image, cl_mem buffer,
                                 const size_t* origin, const size_t* region, size_t offset,
                                 cl_uint waitCount, const cl_sync_point_khr* waitList,
                                 cl_sync_point_khr* syncPoint,
                                 cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(copyToBuffer(recorder, image, buffer, origin, region, offset));
}

Copy copyToImage(Setting setting, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                 const size_t* region) {
  const Part to(setting, image, origin, region);
  return {setting.device, CL_COMMAND_COPY_BUFFER_TO_IMAGE, to.place, to.packedIn(buffer, offset),
          to.bytes};
}

void enqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                              const size_t* origin, const size_t* region, cl_uint waitCount,
                              const cl_event* waitList, cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(copyToImage(submission, buffer, image, offset, origin, region));
}

void commandCopyBufferToImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                 const cl_properties* properties, cl_mem buffer, cl_mem image,
                                 size_t offset, const size_t* origin, const size_t* region,
                                 cl_uint waitCount, const cl_sync_point_khr* waitList,
                                 cl_sync_point_khr* syncPoint,
                                 cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(copyToImage(recorder, buffer, image, offset, origin, region));
}

Fill imageFill(Setting setting, cl_mem image, const void* color, const size_t* origin,
               const size_t* region) {
  const Part to(setting, image, origin, region);
  require(color != nullptr, CL_INVALID_VALUE, "the colour is NULL");
  return {setting.device, CL_COMMAND_FILL_IMAGE, to.place, to.bytes,
          encodePixel(to.image.layout().format, color)};
}

void enqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                      const size_t* region, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event);
  submission.submit(imageFill(submission, image, color, origin, region));
}

void commandFillImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                         const cl_properties* properties, cl_mem image, const void* color,
                         const size_t* origin, const size_t* region, cl_uint waitCount,
                         const cl_sync_point_khr* waitList, cl_sync_point_khr* syncPoint,
                         cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(commands, queue, properties, waitCount, waitList, syncPoint,
                          mutableHandle);
  recorder.record(imageFill(recorder, image, color, origin, region));
}

void* enqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool isBlocking, cl_map_flags flags,
                      const size_t* origin, const size_t* region, size_t* rowPitch,
                      size_t* slicePitch, cl_uint waitCount, const cl_event* waitList,
                      cl_event* event) {
  const Submission submission(queue, waitCount, waitList, event, isBlocking);
  const Part part(submission, image, origin, region);
  const ImageLayout& layout = part.image.layout();
  require(rowPitch != nullptr && (slicePitch != nullptr || !layout.hasSlices()), CL_INVALID_VALUE,
          "there is no place for the pitches");
  checkHostMayMap(part.image, flags);

  *rowPitch = layout.rowPitch;
  if (slicePitch != nullptr) *slicePitch = layout.hasSlices() ? layout.slicePitch : 0;
  return submitMap(submission, CL_COMMAND_MAP_IMAGE, part.place, part.bytes, flags);
}

}  // namespace

void addImageTransferEntries(Dispatch& table) {
  table.clEnqueueReadImage = entry<enqueueReadImage>;
  table.clEnqueueWriteImage = entry<enqueueWriteImage>;
  table.clEnqueueCopyImage = entry<enqueueCopyImage>;
  table.clEnqueueCopyImageToBuffer = entry<enqueueCopyImageToBuffer>;
  table.clEnqueueCopyBufferToImage = entry<enqueueCopyBufferToImage>;
  table.clEnqueueFillImage = entry<enqueueFillImage>;
  table.clEnqueueMapImage = entry<enqueueMapImage>;
  table.offer("clCommandCopyImageKHR", entry<commandCopyImageKHR>);
  table.offer("clCommandCopyImageToBufferKHR", entry<commandCopyImageToBufferKHR>);
  table.offer("clCommandCopyBufferToImageKHR", entry<commandCopyBufferToImageKHR>);
  table.offer("clCommandFillImageKHR", entry<commandFillImageKHR>);
}

}  // namespace heddle::api
