#pragma once

#include "protocol/image_abi.h"
#include "runtime/memory.h"

namespace heddle::runtime {

inline constexpr std::size_t kMaxImage2dSize = 32768;
inline constexpr std::size_t kMaxImage3dSize = 2048;
inline constexpr std::size_t kMaxImageLayers = 2048;
inline constexpr std::size_t kMaxImageBufferSize = (1 << 27) - 1;  // A row's size fits in an int.

// How an image lies in memory. A layer of an array is a slice, and a missing dimension has size 1.
struct ImageLayout {
  cl_mem_object_type type;
  HeddleFormat format;
  Size3 size;
  std::size_t rowPitch;
  std::size_t slicePitch;

  bool isArray() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  bool hasRows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }

  std::size_t byteCount() const { return slicePitch * size[2]; }

  std::size_t offsetOf(const Size3& pixel) const {
    return pixel[0] * format.pixelSize + pixel[1] * rowPitch + pixel[2] * slicePitch;
  }

  // Converts a region's width from pixels to bytes, as the device's copies and fills take it.
  Size3 inBytes(const Size3& region) const {
    return {region[0] * format.pixelSize, region[1], region[2]};
  }
};

class Image final : public Memory {
 public:
  Image(Context& context, cl_mem_flags flags, const ImageLayout& layout, void* hostPointer,
        Properties properties);

  // A view of a buffer, or of another image.
  Image(Memory& parent, cl_mem_flags flags, const ImageLayout& layout, Properties properties);

  cl_mem_object_type type() const override { return layout_.type; }
  const void* kernelArgument(MemoryDomain* domain) override;

  const ImageLayout& layout() const { return layout_; }

 private:
  // What a kernel reads, in the domain of the pixels.
  struct Description {
    MemoryDomain* domain;
    std::shared_ptr<const void> block;
  };

  HeddleImage describe(const std::byte* pixels, const void* table) const;
  std::shared_ptr<const void> describeIn(MemoryDomain* domain) const;

  ImageLayout layout_;
  std::mutex mutex_;
  std::vector<Description> descriptions_;
};

// The pixel that stands for a colour of clEnqueueFillImage.
std::vector<std::byte> encodePixel(const HeddleFormat& format, const void* color);

}  // namespace heddle::runtime
