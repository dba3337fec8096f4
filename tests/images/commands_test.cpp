// Creating images and samplers, and the host's commands on them.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "images.h"

namespace heddle::test {
namespace {

constexpr cl_image_format kWords{CL_R, CL_UNSIGNED_INT32};
constexpr cl_image_format kRgba{CL_RGBA, CL_UNORM_INT8};
constexpr Size3 kOrigin{};

std::vector<int> counting(const Size3& region) {
  std::vector<int> values(region[0] * region[1] * region[2]);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

// A box that touches no edge that it can avoid, with the indices of its pixels in the whole.
struct Inner {
  explicit Inner(const Size3& whole) {
    for (int axis = 0; axis < 3; ++axis) {
      origin[axis] = whole[axis] > 1 ? 1 : 0;
      region[axis] = std::min<std::size_t>(whole[axis], axis == 0 ? 3 : 2);
    }
    for (std::size_t n = 0; n < region[0] * region[1] * region[2]; ++n) {
      const std::size_t y = origin[1] + n / region[0] % region[1];
      const std::size_t z = origin[2] + n / region[0] / region[1];
      indices.push_back(origin[0] + n % region[0] + whole[0] * (y + whole[1] * z));
    }
  }

  std::vector<int> of(const std::vector<int>& whole) const {
    std::vector<int> values(indices.size());
    std::ranges::transform(indices, values.begin(),
                           [&](std::size_t index) { return whole[index]; });
    return values;
  }

  std::vector<int> replacing(std::vector<int> whole, const std::vector<int>& values) const {
    for (std::size_t n = 0; n < indices.size(); ++n) {
      whole[indices[n]] = values[n];
    }
    return whole;
  }

  Size3 origin;
  Size3 region;
  std::vector<std::size_t> indices;
};

class EachImageType : public testing::TestWithParam<cl_image_desc> {
 protected:
  std::vector<int> pixels = counting(wholeRegion(GetParam()));
  Image image{kWords, GetParam(), pixels};
  Inner inner{image.region()};
  std::vector<int> negatives = std::vector<int>(inner.indices.size(), -7);
};

INSTANTIATE_TEST_SUITE_P(Images, EachImageType, testing::ValuesIn(oneOfEachType()));

TEST_P(EachImageType, ReadsAndWritesARegion) {
  std::vector<int> values(inner.indices.size());
  check(clEnqueueReadImage(queue(), image, CL_TRUE, inner.origin.data(), inner.region.data(), 0, 0,
                           values.data(), 0, nullptr, nullptr));
  EXPECT_EQ(values, inner.of(pixels));

  check(clEnqueueWriteImage(queue(), image, CL_TRUE, inner.origin.data(), inner.region.data(), 0, 0,
                            negatives.data(), 0, nullptr, nullptr));
  EXPECT_EQ(image.read<int>(), inner.replacing(pixels, negatives));
}

TEST_P(EachImageType, FillsARegion) {
  const cl_int4 color{{-7, 1, 2, 3}};
  check(clEnqueueFillImage(queue(), image, &color, inner.origin.data(), inner.region.data(), 0,
                           nullptr, nullptr));
  EXPECT_EQ(image.read<int>(), inner.replacing(pixels, negatives));
}

TEST_P(EachImageType, CopiesToAndFromBuffersAndImages) {
  const Buffer<int> buffer(inner.indices.size() + 1);
  check(clEnqueueCopyImageToBuffer(queue(), image, buffer, inner.origin.data(), inner.region.data(),
                                   sizeof(int), 0, nullptr, nullptr));
  const std::vector<int> zeros(pixels.size());
  const Image second(kWords, GetParam(), zeros);
  check(clEnqueueCopyBufferToImage(queue(), buffer, second, sizeof(int), inner.origin.data(),
                                   inner.region.data(), 0, nullptr, nullptr));
  EXPECT_EQ(second.read<int>(), inner.replacing(zeros, inner.of(pixels)));

  const Image volume(kWords,
                     {CL_MEM_OBJECT_IMAGE3D, inner.region[0], inner.region[1], inner.region[2]});
  check(clEnqueueCopyImage(queue(), image, volume, inner.origin.data(), kOrigin.data(),
                           inner.region.data(), 0, nullptr, nullptr));
  EXPECT_EQ(volume.read<int>(), inner.of(pixels));
}

TEST_P(EachImageType, MapsTheApplicationsOwnMemory) {
  const Image user(kWords, GetParam(), CL_MEM_USE_HOST_PTR, pixels.data());
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 1;
  void* mapped =
      clEnqueueMapImage(queue(), user, CL_TRUE, CL_MAP_READ, inner.origin.data(),
                        inner.region.data(), &rowPitch, &slicePitch, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(mapped, &pixels[inner.indices[0]]);
  EXPECT_EQ(rowPitch, 5 * sizeof(int));
  EXPECT_EQ(slicePitch, info<std::size_t>(clGetImageInfo, user, CL_IMAGE_SLICE_PITCH));
  check(clEnqueueUnmapMemObject(queue(), user, mapped, 0, nullptr, nullptr));
  check(clFinish(queue()));
}

TEST_P(EachImageType, ReportsItsShape) {
  const auto sizeOf = [&](cl_image_info name) {
    return info<std::size_t>(clGetImageInfo, image, name);
  };
  EXPECT_EQ(sizeOf(CL_IMAGE_WIDTH), GetParam().image_width);
  EXPECT_EQ(sizeOf(CL_IMAGE_HEIGHT), GetParam().image_height);
  EXPECT_EQ(sizeOf(CL_IMAGE_DEPTH), GetParam().image_depth);
  EXPECT_EQ(sizeOf(CL_IMAGE_ARRAY_SIZE), GetParam().image_array_size);
  EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE),
            GetParam().image_type);
}

TEST_P(EachImageType, RefusesRegionsThatDoNotFit) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::size_t size : {std::size_t{0}, image.region()[axis] + 1, SIZE_MAX}) {
      Size3 region = inner.region;
      region[axis] = size;
      EXPECT_EQ(clEnqueueReadImage(queue(), image, CL_TRUE, inner.origin.data(), region.data(), 0,
                                   0, pixels.data(), 0, nullptr, nullptr),
                CL_INVALID_VALUE);
    }
  }
}

TEST(Images, KeepPitchesOnBothSides) {
  std::vector<int> padded{1, 2, 0, 3, 4, 0, 0, 0, 0, 5, 6, 0, 7, 8};
  const Owned<cl_mem> image = create(clCreateImage3D, context(), CL_MEM_COPY_HOST_PTR, &kWords, 2,
                                     2, 2, 12, 36, padded.data());

  std::vector<int> result(12, -1);
  check(clEnqueueReadImage(queue(), image, CL_TRUE, kOrigin.data(), Size3{2, 2, 2}.data(), 8, 24,
                           result.data(), 0, nullptr, nullptr));
  EXPECT_EQ(result, (std::vector{1, 2, 3, 4, -1, -1, 5, 6, 7, 8, -1, -1}));
}

TEST(Images, ShareMemoryWithTheirBufferAndTheirViews) {
  const Buffer<int> buffer({1, 2, 3, 4, 5, 6});
  cl_image_desc shape = plane(2, 2);
  shape.image_row_pitch = 12;
  shape.mem_object = buffer;
  const Image image(kRgba, shape);
  EXPECT_EQ(info<cl_mem>(clGetImageInfo, image, CL_IMAGE_BUFFER), buffer.get());

  shape.mem_object = image;
  const Image view({CL_sRGBA, CL_UNORM_INT8}, shape);
  EXPECT_EQ(view.read<int>(), (std::vector{1, 2, 4, 5}));

  const cl_float4 color{{0.2159F, 0, 0, 0}};
  check(clEnqueueFillImage(queue(), view, &color, kOrigin.data(), Size3{1, 2, 1}.data(), 0, nullptr,
                           nullptr));
  EXPECT_EQ(buffer.read(), (std::vector{128, 2, 3, 128, 5, 6}));
}

cl_int creationCode(const cl_image_format* format, const cl_image_desc& shape,
                    cl_mem_flags flags = 0, void* pixels = nullptr) {
  cl_int code = CL_SUCCESS;
  cl_mem image = clCreateImage(context(), flags, format, &shape, pixels, &code);
  if (image != nullptr) release(image);
  return code;
}

TEST(Images, RefuseBadFormats) {
  const auto codeOf = [](cl_image_format format, cl_mem_flags flags = 0) {
    return creationCode(&format, plane(4, 4), flags);
  };
  EXPECT_EQ(creationCode(nullptr, plane(4, 4)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(codeOf({CL_RGBA, 0}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(codeOf({CL_RGBA, CL_UNORM_SHORT_565}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(codeOf({CL_RGB, CL_UNORM_SHORT_565}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(codeOf({CL_sRGBA, CL_UNORM_INT8}, CL_MEM_WRITE_ONLY), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST(Images, RefuseBadShapes) {
  const auto widest = info<std::size_t>(clGetDeviceInfo, device(), CL_DEVICE_IMAGE2D_MAX_WIDTH);
  EXPECT_EQ(creationCode(&kRgba, plane(widest, 1)), CL_SUCCESS);
  EXPECT_EQ(creationCode(&kRgba, plane(widest + 1, 1)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(creationCode(&kRgba, plane(4, 0)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(creationCode(&kRgba, {CL_MEM_OBJECT_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(creationCode(&kRgba, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(creationCode(&kRgba, plane(4, 4), CL_MEM_COPY_HOST_PTR), CL_INVALID_HOST_PTR);

  int pixel = 0;
  cl_image_desc shape = plane(4, 4);
  shape.image_row_pitch = 16;
  EXPECT_EQ(creationCode(&kRgba, shape), CL_INVALID_IMAGE_DESCRIPTOR);
  shape.image_row_pitch = 18;
  EXPECT_EQ(creationCode(&kRgba, shape, CL_MEM_USE_HOST_PTR, &pixel), CL_INVALID_IMAGE_DESCRIPTOR);
  shape.image_row_pitch = std::size_t{1} << 62;
  EXPECT_EQ(creationCode(&kRgba, shape, CL_MEM_USE_HOST_PTR, &pixel),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);

  const Buffer<int> tooSmall(15);
  shape = plane(4, 4);
  shape.mem_object = tooSmall;
  EXPECT_EQ(creationCode(&kRgba, shape), CL_INVALID_IMAGE_SIZE);
}

TEST(Images, RefuseBadCopies) {
  const Image words(kWords, plane(4, 4));
  const Image colors(kRgba, plane(4, 4));
  const Buffer<int> buffer(16);
  const auto copy = [](cl_mem from, cl_mem to, Size3 origin) {
    return clEnqueueCopyImage(queue(), from, to, kOrigin.data(), origin.data(),
                              Size3{2, 2, 1}.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(copy(words, colors, {}), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy(words, buffer, {}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(copy(words, words, {1, 1, 0}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(words, words, {2, 1, 0}), CL_SUCCESS);
}

TEST(Images, MustSuitTheirArgument) {
  const Program program("kernel void k(read_only image2d_t image, sampler_t sampler) {}");
  const Kernel kernel = program.kernel("k");
  const auto pass = [&](cl_uint index, const void* handle) {
    return clSetKernelArg(kernel, index, sizeof handle, static_cast<const void*>(&handle));
  };
  EXPECT_EQ(pass(0, Image(kRgba, plane(4, 4))), CL_SUCCESS);
  EXPECT_EQ(pass(0, Image(kRgba, plane(4, 4), CL_MEM_WRITE_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(pass(0, Image(kRgba, {CL_MEM_OBJECT_IMAGE1D, 4})), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(pass(0, Buffer<int>(4)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(pass(0, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(pass(1, Image(kRgba, plane(4, 4))), CL_INVALID_SAMPLER);
}

TEST(Samplers, HaveDefaultsAndRefuseUnknownModes) {
  const std::vector<cl_sampler_properties> properties{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const auto sampler = create(clCreateSamplerWithProperties, context(), properties.data());
  EXPECT_EQ(info<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(info<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(info<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  EXPECT_EQ(infoList<cl_sampler_properties>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES),
            properties);

  cl_int code = CL_SUCCESS;
  EXPECT_EQ(clCreateSampler(context(), CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR, &code),
            nullptr);
  EXPECT_EQ(code, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace heddle::test
