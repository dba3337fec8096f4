// Every format, read and written by kernels and filled by the host, against the specification's
// rules.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

#include "images.h"

// After the others, which choose the version of the headers.
#include <CL/cl_half.h>

namespace heddle::test {
namespace {

constexpr std::size_t kWidth = 37;
constexpr std::size_t kHeight = 3;
constexpr std::size_t kPixels = kWidth * kHeight;

constexpr const char* kSource = R"(
  #define AT (int2)(get_global_id(0), get_global_id(1))
  #define SLOT get_global_id(1) * get_global_size(0) + get_global_id(0)
  #define KERNELS(suffix, T)                                                                    \
    kernel void read_##suffix(read_only image2d_t image, global T* colors) {                    \
      colors[SLOT] = read_image##suffix(image, AT);                                             \
    }                                                                                           \
    kernel void write_##suffix(write_only image2d_t image, global const T* colors) {            \
      write_image##suffix(image, AT, colors[SLOT]);                                             \
    }
  KERNELS(f, float4) KERNELS(i, int4) KERNELS(ui, uint4)

  kernel void read_depth(read_only image2d_depth_t image, global float4* colors) {
    colors[SLOT] = (float4)(read_imagef(image, AT), 0, 0, 1);
  }
  kernel void write_depth(write_only image2d_depth_t image, global const float4* colors) {
    write_imagef(image, AT, colors[SLOT].x);
  })";

const Program& program() {
  static const Program built(kSource);
  return built;
}

enum class Kind { Normalized, Integer, Half, Float };

struct Channel {
  Kind kind;
  int size;
  double lowest;
  double highest;
};

class Format {
 public:
  explicit Format(const cl_image_format& format)
      : order_(format.image_channel_order),
        stored_(kStored.at(order_)),
        channel_(kChannels.at(format.image_channel_data_type)) {}

  bool isInteger() const { return channel_.kind == Kind::Integer; }
  bool isSrgb() const { return order_ == CL_sRGBA || order_ == CL_sBGRA; }
  std::size_t pixelSize() const { return stored_.size() * channel_.size; }

  std::string kernelSuffix() const {
    if (order_ == CL_DEPTH) return "depth";
    return !isInteger() ? "f" : channel_.lowest < 0 ? "i" : "ui";
  }

  // A component of a colour, from the 32 bits that kernels hold it in.
  double componentOf(std::uint32_t bits) const {
    if (!isInteger()) return std::bit_cast<float>(bits);
    return channel_.lowest < 0 ? static_cast<double>(static_cast<std::int32_t>(bits)) : bits;
  }

  std::array<double, 4> decode(const std::uint8_t* pixel) const {
    std::array<double, 4> color{0, 0, 0, 1};
    for (const char component : stored_) {
      double value = valueOf(pixel);
      pixel += channel_.size;
      if (isSrgb() && component != 'a') {
        value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
      }
      color[indexOf(component)] = value;
    }
    if (order_ == CL_LUMINANCE) return {color[0], color[0], color[0], 1};
    if (order_ == CL_INTENSITY) return {color[0], color[0], color[0], color[0]};
    return color;
  }

  void encode(const std::uint32_t* color, Bytes& pixels) const {
    for (const char component : stored_) {
      const std::uint64_t bits = bitsOf(color[indexOf(component)]);
      for (int byte = 0; byte < channel_.size; ++byte) {
        pixels.push_back(bits >> 8 * byte);
      }
    }
  }

 private:
  static inline const std::map<cl_channel_order, std::string> kStored{
      {CL_R, "r"},        {CL_A, "a"},        {CL_RG, "rg"},     {CL_RA, "ra"},
      {CL_RGBA, "rgba"},  {CL_BGRA, "bgra"},  {CL_ARGB, "argb"}, {CL_ABGR, "abgr"},
      {CL_sRGBA, "rgba"}, {CL_sBGRA, "bgra"}, {CL_DEPTH, "r"},   {CL_INTENSITY, "r"},
      {CL_LUMINANCE, "r"}};

  static inline const std::map<cl_channel_type, Channel> kChannels{
      {CL_UNORM_INT8, {Kind::Normalized, 1, 0, 255}},
      {CL_UNORM_INT16, {Kind::Normalized, 2, 0, 65535}},
      {CL_SNORM_INT8, {Kind::Normalized, 1, -128, 127}},
      {CL_SNORM_INT16, {Kind::Normalized, 2, -32768, 32767}},
      {CL_UNSIGNED_INT8, {Kind::Integer, 1, 0, 255}},
      {CL_UNSIGNED_INT16, {Kind::Integer, 2, 0, 65535}},
      {CL_UNSIGNED_INT32, {Kind::Integer, 4, 0, UINT32_MAX}},
      {CL_SIGNED_INT8, {Kind::Integer, 1, -128, 127}},
      {CL_SIGNED_INT16, {Kind::Integer, 2, -32768, 32767}},
      {CL_SIGNED_INT32, {Kind::Integer, 4, INT32_MIN, INT32_MAX}},
      {CL_HALF_FLOAT, {Kind::Half, 2}},
      {CL_FLOAT, {Kind::Float, 4}}};

  static std::size_t indexOf(char component) { return std::string_view("rgba").find(component); }

  double valueOf(const std::uint8_t* bytes) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes, channel_.size);
    if (channel_.kind == Kind::Half) return cl_half_to_float(bits);
    if (channel_.kind == Kind::Float) return std::bit_cast<float>(bits);

    const double integer = bits > channel_.highest ? bits + 2 * channel_.lowest : bits;
    return isInteger() ? integer : std::max(-1.0, integer / channel_.highest);
  }

  std::int64_t bitsOf(std::uint32_t component) const {
    const auto real = std::bit_cast<float>(component);
    if (channel_.kind == Kind::Half) return cl_half_from_float(real, CL_HALF_RTE);
    if (channel_.kind == Kind::Float) return component;
    if (!isInteger() && std::isnan(real)) return 0;

    const double integer = isInteger() ? componentOf(component)
                                       : std::rint(real * static_cast<float>(channel_.highest));
    return static_cast<std::int64_t>(std::clamp(integer, channel_.lowest, channel_.highest));
  }

  cl_channel_order order_;
  std::string stored_;
  Channel channel_;
};

// Only a kernel's first few formats get a variant, so those should be of all sorts.
std::vector<cl_image_format> shuffledFormats(cl_mem_flags flags) {
  std::vector<cl_image_format> formats = supportedFormats(flags, CL_MEM_OBJECT_IMAGE2D);
  std::ranges::shuffle(formats, std::mt19937(flags));
  return formats;
}

std::string describe(const cl_image_format& format) {
  return (testing::Message() << std::hex << "order " << format.image_channel_order << ", type "
                             << format.image_channel_data_type)
      .GetString();
}

// Zeros, the extremes of signed and of unsigned channels, and noise.
Bytes randomPixels(const Format& format, std::mt19937& random) {
  constexpr std::array<std::uint8_t, 4> kEdges{0x00, 0xFF, 0x7F, 0x80};
  Bytes bytes(kPixels * format.pixelSize());
  std::ranges::generate(bytes, [&] { return random() % 2 == 0 ? kEdges[random() % 4] : random(); });
  return bytes;
}

std::vector<std::uint32_t> randomColors(const Format& format, bool withNan, std::mt19937& random) {
  const std::array<float, 8> edges{0, 1, -1, 0.5F / 255, 1e-7F, 1e9F, -INFINITY, withNan ? NAN : 0};
  std::vector<std::uint32_t> colors(4 * kPixels);
  std::ranges::generate(colors, [&]() -> std::uint32_t {
    if (format.isInteger()) return static_cast<std::int32_t>(random()) >> random() % 32;
    const float noise = static_cast<float>(random() % 30001) / 10000 - 1.5F;
    return std::bit_cast<std::uint32_t>(random() % 4 == 0 ? edges[random() % 8] : noise);
  });
  return colors;
}

TEST(ImageFormats, IncludeTheRequiredAndTheUsualOnes) {
  const std::vector<cl_image_format> formats =
      supportedFormats(CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE3D);
  const auto countOf = [&](cl_channel_order order) {
    return std::ranges::count(formats, order, &cl_image_format::image_channel_order);
  };
  EXPECT_EQ(countOf(CL_R), 12);
  EXPECT_EQ(countOf(CL_RG), 12);
  EXPECT_EQ(countOf(CL_RGBA), 12);
  EXPECT_EQ(countOf(CL_BGRA), 4);
  EXPECT_EQ(countOf(CL_sRGBA) + countOf(CL_DEPTH), 0);
}

TEST(ImageFormats, AreReadByKernels) {
  for (const cl_image_format& name : shuffledFormats(CL_MEM_READ_ONLY)) {
    SCOPED_TRACE(describe(name));
    const Format format(name);
    std::mt19937 random(name.image_channel_order << 16 | name.image_channel_data_type);
    const Bytes pixels = randomPixels(format, random);
    const Buffer<std::uint32_t> colors(4 * kPixels);
    program().run("read_" + format.kernelSuffix(), {.global = {kWidth, kHeight}},
                  Image(name, plane(kWidth, kHeight), pixels), colors);

    const std::vector<std::uint32_t> result = colors.read();
    for (std::size_t index = 0; index < result.size(); ++index) {
      const double expected = format.decode(&pixels[index / 4 * format.pixelSize()])[index % 4];
      const double actual = format.componentOf(result[index]);
      if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;

      ASSERT_NE(expected, std::floor(expected)) << index << " is " << actual << " and not exact";
      ASSERT_NEAR(actual, expected, std::ldexp(1.5, std::ilogb(expected) - 23)) << index;
    }
  }
}

TEST(ImageFormats, AreWrittenByKernelsAndFilledByTheHost) {
  for (const cl_image_format& name : shuffledFormats(CL_MEM_WRITE_ONLY)) {
    SCOPED_TRACE(describe(name));
    const Format format(name);
    std::mt19937 random(name.image_channel_order << 16 | name.image_channel_data_type);
    // The bits of a half's NaN are not specified.
    const auto colors = randomColors(format, name.image_channel_data_type != CL_HALF_FLOAT, random);
    Bytes expected;
    for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
      format.encode(&colors[4 * pixel], expected);
    }

    const Image written(name, plane(kWidth, kHeight));
    program().run("write_" + format.kernelSuffix(), {.global = {kWidth, kHeight}}, written,
                  Buffer<std::uint32_t>(colors));
    ASSERT_EQ(written.read(), expected);

    const Image filled(name, plane(kWidth, kHeight));
    for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
      check(clEnqueueFillImage(queue(), filled, &colors[4 * pixel],
                               Size3{pixel % kWidth, pixel / kWidth, 0}.data(),
                               Size3{1, 1, 1}.data(), 0, nullptr, nullptr));
    }
    ASSERT_EQ(filled.read(), expected);
  }
}

}  // namespace
}  // namespace heddle::test
