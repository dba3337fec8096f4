// Where kernels read and write: each type of image, each sampler, and the edges.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include "images.h"

namespace heddle::test {
namespace {

constexpr cl_image_format kFloats{CL_R, CL_FLOAT};
constexpr cl_image_format kBytes{CL_R, CL_UNSIGNED_INT8};

struct Modes {
  cl_bool isNormalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

std::vector<Modes> allModes() {
  std::vector<Modes> all;
  for (const cl_addressing_mode addressing : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                              CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    for (const cl_filter_mode filter : {CL_FILTER_LINEAR, CL_FILTER_NEAREST}) {
      all.push_back({CL_TRUE, addressing, filter});
      if (addressing <= CL_ADDRESS_CLAMP) all.push_back({CL_FALSE, addressing, filter});
    }
  }
  return all;
}

struct Type {
  const char* name;
  const char* coordinates;
  int dimensions;
};

Type typeOf(const cl_image_desc& shape) {
  static const std::map<cl_mem_object_type, Type> types{
      {CL_MEM_OBJECT_IMAGE1D, {"image1d_t", "x", 1}},
      {CL_MEM_OBJECT_IMAGE1D_ARRAY, {"image1d_array_t", "xy", 1}},
      {CL_MEM_OBJECT_IMAGE2D, {"image2d_t", "xy", 2}},
      {CL_MEM_OBJECT_IMAGE2D_ARRAY, {"image2d_array_t", "xyzw", 2}},
      {CL_MEM_OBJECT_IMAGE3D, {"image3d_t", "xyzw", 3}}};
  return types.at(shape.image_type);
}

// The image as tiled over all integers. Nothing is the border.
std::optional<int> pixelAt(int index, int size, cl_addressing_mode addressing) {
  const int folded = (index % (2 * size) + 2 * size) % (2 * size);
  switch (addressing) {
    case CL_ADDRESS_REPEAT: return folded % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return std::min(folded, 2 * size - 1 - folded);
    case CL_ADDRESS_CLAMP:
      if (index < 0 || index >= size) return std::nullopt;
      return index;
    default: return std::clamp(index, 0, size - 1);
  }
}

class Sampling : public testing::TestWithParam<cl_image_desc> {
 protected:
  Sampling() : pixels(size[0] * size[1] * size[2]) { std::iota(pixels.begin(), pixels.end(), 1); }

  Program build(const std::string& source) const {
    return Program(
        source, std::string("-cl-std=CL3.0 -DIMAGE=") + type.name + " -DAXES=" + type.coordinates);
  }

  // Interpolates along `axis` and those after it.
  double sample(const cl_float4& at, const Modes& modes, int axis = 0, std::size_t index = 0,
                std::size_t stride = 1) const {
    if (axis == 3) return pixels[index];
    const int length = static_cast<int>(size[axis]);
    const auto along = [&](double position, cl_addressing_mode addressing) {
      const auto pixel = pixelAt(static_cast<int>(std::floor(position)), length, addressing);
      return pixel ? sample(at, modes, axis + 1, index + *pixel * stride, stride * length) : 0;
    };
    if (axis >= type.dimensions) return along(std::rint(at.s[axis]), CL_ADDRESS_CLAMP_TO_EDGE);

    const double position = at.s[axis] * (modes.isNormalized == CL_TRUE ? length : 1.0);
    if (modes.filter == CL_FILTER_NEAREST) return along(position, modes.addressing);
    return std::lerp(along(position - 0.5, modes.addressing),
                     along(position + 0.5, modes.addressing),
                     position - 0.5 - std::floor(position - 0.5));
  }

  Type type = typeOf(GetParam());
  Size3 size = wholeRegion(GetParam());
  std::vector<float> pixels;
};

INSTANTIATE_TEST_SUITE_P(Images, Sampling, testing::ValuesIn(oneOfEachType()));

TEST_P(Sampling, FollowsEverySampler) {
  const Program program = build(R"(
    kernel void k(read_only IMAGE image, sampler_t sampler, global float4* at, global float* out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].AXES).x;
    })");
  const Image image(kFloats, GetParam(), pixels);
  std::mt19937 random(GetParam().image_type);

  // Two modes for each type are enough for variants, which are many to compile.
  std::vector<Modes> modesToTry = allModes();
  std::ranges::shuffle(modesToTry, random);
  if (std::getenv("HEDDLE_SPECIALIZE") != nullptr) modesToTry.resize(2);

  for (const Modes& modes : modesToTry) {
    // Odd multiples of a small step are exact, and never on the line between two pixels.
    std::vector<cl_float4> points(150);
    for (cl_float4& point : points) {
      for (int axis = 0; axis < 3; ++axis) {
        const bool isScaled = modes.isNormalized == CL_TRUE && axis < type.dimensions;
        point.s[axis] =
            static_cast<float>(2 * static_cast<int>(random() % 80) - 49) / (isScaled ? 64 : 16);
      }
    }

    const Buffer<float> out(points.size());
    program.run(
        "k", {.global = {points.size()}}, image,
        create(clCreateSampler, context(), modes.isNormalized, modes.addressing, modes.filter),
        Buffer<cl_float4>(points), out);
    const std::vector<float> result = out.read();
    for (std::size_t index = 0; index < points.size(); ++index) {
      ASSERT_NEAR(result[index], sample(points[index], modes), 1e-4)
          << std::hex << modes.isNormalized << " " << modes.addressing << " " << modes.filter;
    }
  }
}

TEST_P(Sampling, WritesInsideAndDropsTheRest) {
  const Program program = build(R"(
    kernel void k(read_write IMAGE image, global int* width) {
      int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 2) - 2;
      if (vec_step(at.AXES) < 2 && at.y != 0 || vec_step(at.AXES) < 3 && at.z != 0) return;
      write_imagef(image, at.AXES, -read_imagef(image, at.AXES));
      *width = get_image_width(image);
    })");
  const Image image(kFloats, GetParam(), pixels);
  const Buffer<int> width(1);
  program.run("k", {.global = {20, 8, 7}}, image, width);

  std::ranges::transform(pixels, pixels.begin(), std::negate());
  EXPECT_EQ(image.read<float>(), pixels);
  EXPECT_EQ(width.read()[0], 5);
}

TEST(ImageEdges, TheBorderIsOpaqueOnlyWithoutAlpha) {
  const Program program(R"(
    constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t opaque, read_only image2d_t clear, global int4* out) {
      out[0] = read_imagei(opaque, border, (int2)(-1, 0));
      out[1] = read_imagei(clear, border, (float2)(0.5f, 1.5f));
      out[2] = read_imagei(clear, border, (float2)(0.5f, 0.5f));
    })");
  const Buffer<int> out(12);
  program.run("k", {.global = {1}}, Image({CL_RG, CL_SIGNED_INT8}, plane(1, 1), Bytes{7, 8}),
              Image({CL_RA, CL_SIGNED_INT8}, plane(1, 1), Bytes{7, 255}), out);
  EXPECT_EQ(out.read(), (std::vector{0, 0, 0, 1, 0, 0, 0, 0, 7, 0, 0, -1}));
}

TEST(ImageEdges, NoReadLeavesTheApplicationsMemory) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  auto* region = static_cast<std::uint8_t*>(
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::uint8_t* bytes = region + page;
  ASSERT_EQ(mprotect(bytes, page, PROT_READ | PROT_WRITE), 0);
  std::iota(bytes, bytes + page, 1);

  const Program program(R"(
    constant sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    constant sampler_t tiles = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t image, global float* wild, global uint* out, global uint* any) {
      int x = get_global_id(0);
      out[x] = read_imageui(image, (int2)(x, 0)).x;
      float far = wild[x % 6];
      any[x] = read_imageui(image, none, (float2)(far)).x + read_imageui(image, tiles, (float2)(far)).x +
               read_imageui(image, convert_int2_sat((float2)(far))).x;
    })");
  const Buffer<float> wild({NAN, INFINITY, -INFINITY, 1e30F, -1e-30F, -3e9F});

  for (const std::size_t width : {1, 3, 4, 35}) {
    for (std::uint8_t* start : {bytes, bytes + page - width}) {
      const Buffer<int> out(48);
      program.run("k", {.global = {48}}, Image(kBytes, plane(width, 1), CL_MEM_USE_HOST_PTR, start),
                  wild, out, Buffer<int>(48));
      const std::vector<int> result = out.read();
      EXPECT_TRUE(std::equal(start, start + width, result.begin())) << width;
    }
  }
  munmap(region, 3 * page);
}

TEST(ImageEdges, PixelsMayHaveAnyAlignment) {
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8};
  Bytes memory(1 + sizeof(float) * values.size());
  std::memcpy(&memory[1], values.data(), memory.size() - 1);
  const Image image({CL_RGBA, CL_FLOAT}, plane(2, 1), CL_MEM_USE_HOST_PTR, &memory[1]);

  const Program program(R"(
    kernel void k(read_write image2d_t image) {
      int2 at = (int2)(get_global_id(0), 0);
      write_imagef(image, at, read_imagef(image, at).wzyx);
    })",
                        "-cl-std=CL3.0");
  program.run("k", {.global = {2}}, image);
  EXPECT_EQ(image.read<float>(), (std::vector<float>{4, 3, 2, 1, 8, 7, 6, 5}));
}

TEST(ImageEdges, OffsetsMayPassTwoGibibytes) {
  constexpr std::size_t kPitch = std::size_t{3} << 28;
  void* memory = mmap(nullptr, 4 * kPitch, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE) < 4 * kPitch) {
    GTEST_SKIP() << "the machine has too little memory for such an image";
  }
  auto* bytes = static_cast<std::uint8_t*>(memory);
  bytes[3 * kPitch] = 9;

  cl_image_desc shape = plane(2, 4);
  shape.image_row_pitch = kPitch;
  const Program program(R"(
    kernel void k(read_write image2d_t image) {
      int y = get_global_id(0);
      write_imageui(image, (int2)(1, y), read_imageui(image, (int2)(0, y)) + 1);
    })",
                        "-cl-std=CL3.0");
  const Image image(kBytes, shape, CL_MEM_USE_HOST_PTR, memory);
  program.run("k", {.global = {4}}, image);
  EXPECT_EQ(image.read(), (Bytes{0, 1, 0, 1, 0, 1, 9, 10}));
  munmap(memory, 4 * kPitch);
}

TEST(ImageKernels, ReadBuffersAsHalvesAndTellTheirFormat) {
  const Buffer<std::uint8_t> buffer({0, 255, 51, 102});
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 2};
  shape.mem_object = buffer;

  const Program program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(read_only image1d_buffer_t line, read_only image2d_array_t layers, global int* out) {
      vstore4(convert_int4_rte(read_imageh(line, 1) * 10.0h), 0, out);
      out[4] = get_image_channel_order(line) == CLK_RG;
      out[5] = get_image_channel_data_type(line) == CLK_UNORM_INT8;
      vstore2(get_image_dim(layers), 3, out);
      out[8] = get_image_array_size(layers);
    })");
  const Buffer<int> out(9);
  program.run("k", {.global = {1}}, Image({CL_RG, CL_UNORM_INT8}, shape),
              Image(kFloats, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 4, 0, 3}), out);
  EXPECT_EQ(out.read(), (std::vector{2, 4, 0, 10, 1, 1, 5, 4, 3}));
}

TEST(ImageKernels, MoveBlocksBySubGroup) {
  if (!offers("cl_intel_subgroups") || isGpu(1)) GTEST_SKIP();
  std::vector<int> values(16 * 3);
  std::iota(values.begin(), values.end(), 0);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const Image to(format, plane(16, 2));

  const Program program(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(read_only image2d_t from, write_only image2d_t to) {
      int byte = 32 * get_sub_group_id();
      intel_sub_group_block_write2(to, (int2)(byte, 0), intel_sub_group_block_read2(from, (int2)(byte, 1)));
    })",
                        "-cl-std=CL3.0");
  program.run("k", {.global = {16}, .local = {16}}, Image(format, plane(16, 3), values), to);
  EXPECT_EQ(to.read<int>(), std::vector(values.begin() + 16, values.end()));
}

}  // namespace
}  // namespace heddle::test
