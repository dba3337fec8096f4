// Images and samplers for tests.
#pragma once

#include <array>
#include <cstdint>

#include "support/opencl.h"

namespace heddle::test {

using Bytes = std::vector<std::uint8_t>;
using Size3 = std::array<std::size_t, 3>;

inline cl_image_desc plane(std::size_t width, std::size_t height) {
  return {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

// The size that commands would give for the whole image.
inline Size3 wholeRegion(const cl_image_desc& shape) {
  switch (shape.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {shape.image_width, shape.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D: return {shape.image_width, shape.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {shape.image_width, shape.image_height, shape.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D: return {shape.image_width, shape.image_height, shape.image_depth};
    default: return {shape.image_width, 1, 1};
  }
}

class Image : public Owned<cl_mem> {
 public:
  Image(const cl_image_format& format, const cl_image_desc& shape, cl_mem_flags flags = 0,
        void* pixels = nullptr)
      : Owned(create(clCreateImage, context(), flags, &format, &shape, pixels)),
        region_(wholeRegion(shape)) {}

  template <typename T>
  Image(const cl_image_format& format, const cl_image_desc& shape, std::vector<T> pixels)
      : Image(format, shape, CL_MEM_COPY_HOST_PTR, pixels.data()) {}

  const Size3& region() const { return region_; }

  template <typename T = std::uint8_t>
  std::vector<T> read() const {
    const auto pixelSize = info<std::size_t>(clGetImageInfo, get(), CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> values(region_[0] * region_[1] * region_[2] * pixelSize / sizeof(T));
    check(clEnqueueReadImage(queue(), get(), CL_TRUE, Size3{}.data(), region_.data(), 0, 0,
                             values.data(), 0, nullptr, nullptr));
    return values;
  }

 private:
  Size3 region_;
};

inline std::vector<cl_image_format> supportedFormats(cl_mem_flags flags, cl_mem_object_type type) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), flags, type, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  check(clGetSupportedImageFormats(context(), flags, type, count, formats.data(), nullptr));
  return formats;
}

// One of each type but the buffer's, of 5, 5 x 4 or 5 x 4 x 3 pixels.
inline std::vector<cl_image_desc> oneOfEachType() {
  return {{CL_MEM_OBJECT_IMAGE1D, 5},
          {CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, 0, 0, 4},
          {CL_MEM_OBJECT_IMAGE2D, 5, 4},
          {CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 4, 0, 3},
          {CL_MEM_OBJECT_IMAGE3D, 5, 4, 3}};
}

}  // namespace heddle::test
