#include "api/image.h"

#include "api/entry.h"
#include "api/memory.h"
#include "api/properties.h"
#include "api/reply.h"
#include "protocol/image_formats.h"
#include "runtime/floating_point.h"

namespace heddle::api {
namespace {

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

// Whether OpenCL knows this combination at all.
bool isValid(const cl_image_format& format) {
  const auto [order, type] = format;
  if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2) {
    return false;
  }
  if (type == CL_UNORM_INT_101010_2) return order == CL_RGBA;
  const bool isPacked = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
  return !isPacked || order == CL_RGB || order == CL_RGBx;
}

bool suits(const HeddleFormat& format, cl_mem_object_type type) {
  return format.order != CL_DEPTH || type == CL_MEM_OBJECT_IMAGE2D ||
         type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

bool kernelsCanWrite(const HeddleFormat& format) {
  return format.encoding != kHeddleSrgb;
}

HeddleFormat readFormat(const cl_image_format& given, cl_mem_object_type type) {
  const auto [order, dataType] = given;
  const DefaultFloatingPoint mode;
  const std::optional<HeddleFormat> format = protocol::findFormat({order, dataType});
  require(format && suits(*format, type), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "order {:#x} with data type {:#x} is not supported for this type of image", order,
          dataType);
  return *format;
}

Size3 readSize(const cl_image_desc& description, const ImageLayout& layout) {
  const bool isVolume = layout.type == CL_MEM_OBJECT_IMAGE3D;
  const size_t side = layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? kMaxImageBufferSize
                      : isVolume                                  ? kMaxImage3dSize
                                                                  : kMaxImage2dSize;
  const auto checked = [](const char* name, size_t size, size_t limit) {
    require(size >= 1 && size <= limit, CL_INVALID_IMAGE_SIZE,
            "this image's {} is from 1 to {}, not {}", name, limit, size);
    return size;
  };

  Size3 size{checked("width", description.image_width, side), 1, 1};
  if (layout.hasRows()) size[1] = checked("height", description.image_height, side);
  if (isVolume) size[2] = checked("depth", description.image_depth, side);
  if (layout.isArray())
    size[2] = checked("array size", description.image_array_size, kMaxImageLayers);
  return size;
}

size_t readPitch(const char* name, size_t given, size_t least, size_t unit, bool isAllowed,
                 cl_int invalidCode) {
  if (given == 0) return least;
  require(isAllowed, invalidCode, "a {} pitch needs pixels to describe", name);
  require(given >= least && given % unit == 0, invalidCode,
          "the {} pitch {} is less than {} or not a multiple of {}", name, given, least, unit);
  return given;
}

// `pitchCode` is the error for a bad pitch, on which the entry points disagree.
ImageLayout readLayout(const Context& context, const cl_image_format* format,
                       const cl_image_desc* description, bool hasPixels, cl_int pitchCode) {
  require(format != nullptr && isValid(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the image format is NULL or not valid");
  require(description != nullptr && isImageType(description->image_type),
          CL_INVALID_IMAGE_DESCRIPTOR, "the image descriptor is NULL or names no type of image");
  require(description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "images have no mipmaps and no samples");

  ImageLayout layout{.type = description->image_type};
  layout.size = readSize(*description, layout);
  layout.format = readFormat(*format, layout.type);

  const auto [width, height, depth] = layout.size;
  const size_t pixelSize = layout.format.pixelSize;
  const auto checkTotal = [&](size_t pitch, size_t count) {
    require(pitch <= context.maxAllocationSize() / count, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "an image takes at most {} bytes", context.maxAllocationSize());
  };

  layout.rowPitch = readPitch("row", description->image_row_pitch, width * pixelSize, pixelSize,
                              hasPixels, pitchCode);
  checkTotal(layout.rowPitch, height);
  layout.slicePitch = readPitch("slice", layout.hasSlices() ? description->image_slice_pitch : 0,
                                layout.rowPitch * height, layout.rowPitch, hasPixels, pitchCode);
  checkTotal(layout.slicePitch, depth);
  return layout;
}

// A view must have the same size of pixel, and may differ only in the colour space or in being a
// depth image.
bool canView(const HeddleFormat& view, const HeddleFormat& viewed) {
  const auto plain = [](cl_channel_order order) -> cl_channel_order {
    switch (order) {
      case CL_sRGBA: return CL_RGBA;
      case CL_sBGRA: return CL_BGRA;
      case CL_DEPTH: return CL_R;
      default: return order;
    }
  };
  return view.dataType == viewed.dataType && plain(view.order) == plain(viewed.order);
}

void fitToParent(ImageLayout& layout, Memory& parent, size_t givenRowPitch) {
  if (parent.type() == CL_MEM_OBJECT_BUFFER) {
    require(layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || layout.type == CL_MEM_OBJECT_IMAGE2D,
            CL_INVALID_IMAGE_DESCRIPTOR, "only a 1D buffer image or a 2D image can use a buffer");
    require(layout.byteCount() <= parent.size(), CL_INVALID_IMAGE_SIZE,
            "the image takes {} bytes but its buffer has {}", layout.byteCount(), parent.size());
    return;
  }

  require(layout.type == CL_MEM_OBJECT_IMAGE2D && parent.type() == CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_DESCRIPTOR, "only a 2D image can be a view of another");
  const ImageLayout& viewed = asImage(parent).layout();
  require(layout.size == viewed.size && (givenRowPitch == 0 || givenRowPitch == viewed.rowPitch),
          CL_INVALID_IMAGE_DESCRIPTOR, "a view has the size and the pitch of its image");
  require(canView(layout.format, viewed.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the view's format does not go with that of its image");
  layout.rowPitch = viewed.rowPitch;
  layout.slicePitch = viewed.slicePitch;
}

Ref<Image> makeImage(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                     const cl_image_format* format, const cl_image_desc* description,
                     void* hostPointer, cl_int pitchCode) {
  Context& owner = unwrap(context);
  const PropertyList<cl_mem_properties> list(properties, {}, CL_INVALID_PROPERTY);
  // The flag is meant for queries, but it is natural to pass the same ones here.
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  checkMemoryFlags(flags);

  const bool isView = description != nullptr && description->mem_object != nullptr;
  if (!isView) checkHostPointer(flags, hostPointer);
  ImageLayout layout =
      readLayout(owner, format, description, isView || hostPointer != nullptr, pitchCode);
  require(kernelsCanWrite(layout.format) || (flags & CL_MEM_WRITE_ONLY) == 0,
          CL_IMAGE_FORMAT_NOT_SUPPORTED, "kernels cannot write sRGB images");

  if (isView) {
    Memory& parent = unwrapIn(owner, description->mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
    const cl_mem_flags inherited = flagsOfView(parent, flags);
    checkHostPointer(flags, hostPointer);
    fitToParent(layout, parent, description->image_row_pitch);
    return make<Image>(parent, inherited, layout, list.words());
  }
  require(layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR,
          "a 1D buffer image needs a buffer");

  auto image = make<Image>(owner, flags, layout, hostPointer, list.words());
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    image->initialize({static_cast<std::byte*>(hostPointer), layout.rowPitch, layout.slicePitch},
                      layout.inBytes(layout.size));
  }
  return image;
}

cl_mem createImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                 cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc* description, void* hostPointer) {
  return publish(makeImage(context, properties, flags, format, description, hostPointer,
                           CL_INVALID_IMAGE_DESCRIPTOR));
}

cl_mem createImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   const cl_image_desc* description, void* hostPointer) {
  return createImageWithProperties(context, nullptr, flags, format, description, hostPointer);
}

cl_mem createImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     size_t width, size_t height, size_t rowPitch, void* hostPointer) {
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D,
                                  .image_width = width,
                                  .image_height = height,
                                  .image_row_pitch = rowPitch};
  return publish(
      makeImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE));
}

cl_mem createImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     size_t width, size_t height, size_t depth, size_t rowPitch, size_t slicePitch,
                     void* hostPointer) {
  unwrap(context);
  require(depth > 1, CL_INVALID_IMAGE_SIZE, "this call needs a depth above 1");
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE3D,
                                  .image_width = width,
                                  .image_height = height,
                                  .image_depth = depth,
                                  .image_row_pitch = rowPitch,
                                  .image_slice_pitch = slicePitch};
  return publish(
      makeImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE));
}

void getSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                              cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  unwrap(context);
  checkMemoryFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  require(isImageType(type), CL_INVALID_VALUE, "{:#x} is no type of image", type);
  require(capacity > 0 || formats == nullptr, CL_INVALID_VALUE, "there is no room for any format");

  const DefaultFloatingPoint mode;
  const bool isReadOnly = (flags & CL_MEM_READ_ONLY) != 0;
  cl_uint found = 0;
  for (const HeddleFormat& format : protocol::supportedFormats()) {
    if (!suits(format, type) || !(isReadOnly || kernelsCanWrite(format))) continue;
    if (formats != nullptr && found < capacity) formats[found] = {format.order, format.dataType};
    ++found;
  }
  if (count != nullptr) *count = found;
}

const Memory* bufferOf(const Image& image) {
  const Memory* parent = image.parent();
  return parent != nullptr && parent->type() == CL_MEM_OBJECT_BUFFER ? parent : nullptr;
}

void getImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void* value, size_t* size) {
  const Image& image = asImage(unwrap(handle));
  const ImageLayout& layout = image.layout();
  const HeddleFormat& format = layout.format;
  const auto [width, height, slices] = layout.size;
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_IMAGE_FORMAT: return reply.with<cl_image_format>({format.order, format.dataType});
    case CL_IMAGE_ELEMENT_SIZE: return reply.with<size_t>(format.pixelSize);
    case CL_IMAGE_ROW_PITCH: return reply.with<size_t>(layout.rowPitch);
    case CL_IMAGE_SLICE_PITCH:
      return reply.with<size_t>(layout.hasSlices() ? layout.slicePitch : 0);
    case CL_IMAGE_WIDTH: return reply.with<size_t>(width);
    case CL_IMAGE_HEIGHT: return reply.with<size_t>(layout.hasRows() ? height : 0);
    case CL_IMAGE_DEPTH:
      return reply.with<size_t>(layout.type == CL_MEM_OBJECT_IMAGE3D ? slices : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply.with<size_t>(layout.isArray() ? slices : 0);
    case CL_IMAGE_BUFFER: return reply.with<cl_mem>(wrap(bufferOf(image)));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply.with<cl_uint>(0);
    default: unknownQuery(name);
  }
}

}  // namespace

Image& asImage(Memory& memory) {
  require(isImageType(memory.type()), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return static_cast<Image&>(memory);
}

void checkImageArgument(const protocol::ArgumentT& argument, const Image& image) {
  // Longer names come first, since shorter ones are parts of them. A typedef's name matches none,
  // and then any image is accepted, which is safe.
  constexpr std::array<std::pair<std::string_view, cl_mem_object_type>, 6> kTypes{{
      {"image1d_array_", CL_MEM_OBJECT_IMAGE1D_ARRAY},
      {"image1d_buffer_", CL_MEM_OBJECT_IMAGE1D_BUFFER},
      {"image2d_array_", CL_MEM_OBJECT_IMAGE2D_ARRAY},
      {"image1d_", CL_MEM_OBJECT_IMAGE1D},
      {"image2d_", CL_MEM_OBJECT_IMAGE2D},
      {"image3d_", CL_MEM_OBJECT_IMAGE3D},
  }};
  const auto declared = std::ranges::find_if(
      kTypes, [&](const auto& type) { return argument.type_name.starts_with(type.first); });
  require(declared == kTypes.end() || declared->second == image.type(), CL_INVALID_MEM_OBJECT,
          "argument {} takes an {}, and this image is of another type", argument.name,
          argument.type_name);

  const cl_mem_flags forbidding = argument.access == protocol::Access::ReadOnly ? CL_MEM_WRITE_ONLY
                                  : argument.access == protocol::Access::WriteOnly
                                      ? CL_MEM_READ_ONLY
                                      : 0;
  require((image.flags() & forbidding) == 0, CL_INVALID_ARG_VALUE,
          "the image's flags forbid the access that argument {} declares", argument.name);
}

void addImageEntries(Dispatch& table) {
  table.clCreateImage = entry<createImage>;
  table.clCreateImageWithProperties = entry<createImageWithProperties>;
  table.clCreateImage2D = entry<createImage2D>;
  table.clCreateImage3D = entry<createImage3D>;
  table.clGetSupportedImageFormats = entry<getSupportedImageFormats>;
  table.clGetImageInfo = entry<getImageInfo>;
}

}  // namespace heddle::api
