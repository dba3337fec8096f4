#include "protocol/image_formats.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace heddle::protocol {
namespace {

struct DataType {
  cl_channel_type name;
  int bits;
  HeddleEncoding encoding;
  bool isSigned;
};

constexpr DataType kUnorm8{CL_UNORM_INT8, 8, kHeddleNormalized, false};
constexpr DataType kUnorm16{CL_UNORM_INT16, 16, kHeddleNormalized, false};
constexpr DataType kSnorm8{CL_SNORM_INT8, 8, kHeddleNormalized, true};
constexpr DataType kSnorm16{CL_SNORM_INT16, 16, kHeddleNormalized, true};
constexpr DataType kUnsigned8{CL_UNSIGNED_INT8, 8, kHeddleInteger, false};
constexpr DataType kUnsigned16{CL_UNSIGNED_INT16, 16, kHeddleInteger, false};
constexpr DataType kUnsigned32{CL_UNSIGNED_INT32, 32, kHeddleInteger, false};
constexpr DataType kSigned8{CL_SIGNED_INT8, 8, kHeddleInteger, true};
constexpr DataType kSigned16{CL_SIGNED_INT16, 16, kHeddleInteger, true};
constexpr DataType kSigned32{CL_SIGNED_INT32, 32, kHeddleInteger, true};
constexpr DataType kHalf{CL_HALF_FLOAT, 16, kHeddleHalf, false};
constexpr DataType kFloat{CL_FLOAT, 32, kHeddleFloat, false};

constexpr std::array kAllTypes{kUnorm8,     kUnorm16, kSnorm8,   kSnorm16,  kUnsigned8, kUnsigned16,
                               kUnsigned32, kSigned8, kSigned16, kSigned32, kHalf,      kFloat};
constexpr std::array kRealTypes{kUnorm8, kUnorm16, kSnorm8, kSnorm16, kHalf, kFloat};
constexpr std::array kByteTypes{kUnorm8, kSnorm8, kUnsigned8, kSigned8};
constexpr std::array kDepthTypes{kUnorm16, kFloat};
constexpr std::array kSrgbTypes{DataType{CL_UNORM_INT8, 8, kHeddleSrgb, false}};

struct Order {
  cl_channel_order name;
  // The component that each channel stores, and the channel that red, green, blue and alpha read.
  std::string_view stored;
  std::string_view read;
  std::span<const DataType> types;
};

constexpr std::array kOrders{
    Order{CL_R, "r", "r---", kAllTypes},          Order{CL_A, "a", "---a", kAllTypes},
    Order{CL_RG, "rg", "rg--", kAllTypes},        Order{CL_RA, "ra", "r--a", kAllTypes},
    Order{CL_RGBA, "rgba", "rgba", kAllTypes},    Order{CL_BGRA, "bgra", "rgba", kByteTypes},
    Order{CL_ARGB, "argb", "rgba", kByteTypes},   Order{CL_ABGR, "abgr", "rgba", kByteTypes},
    Order{CL_INTENSITY, "r", "rrrr", kRealTypes}, Order{CL_LUMINANCE, "r", "rrr-", kRealTypes},
    Order{CL_DEPTH, "r", "r---", kDepthTypes},    Order{CL_sRGBA, "rgba", "rgba", kSrgbTypes},
    Order{CL_sBGRA, "bgra", "rgba", kSrgbTypes},
};

HeddleFormat describe(const Order& order, const DataType& type) {
  constexpr std::string_view kComponents = "rgba";
  const int channelSize = type.bits / 8;
  const unsigned highest = ~0U >> (32 - type.bits + (type.isSigned ? 1 : 0));

  HeddleFormat format{.order = order.name,
                      .dataType = type.name,
                      .pixelSize = channelSize * static_cast<int>(order.stored.size()),
                      .channelBits = type.bits,
                      .encoding = type.encoding,
                      .isSigned = type.isSigned,
                      .highest = highest,
                      .scale = 1 / static_cast<float>(highest)};
  std::ranges::transform(order.read, format.offsets, [&](char component) -> int {
    return component == '-' ? kHeddleAbsent : channelSize * order.stored.find(component);
  });
  std::ranges::transform(order.stored, format.sources,
                         [&](char component) -> int { return kComponents.find(component); });
  return format;
}

}  // namespace

std::vector<HeddleFormat> supportedFormats() {
  std::vector<HeddleFormat> formats;
  for (const Order& order : kOrders) {
    for (const DataType& type : order.types) {
      formats.push_back(describe(order, type));
    }
  }
  return formats;
}

std::optional<HeddleFormat> findFormat(FormatName name) {
  const auto order = std::ranges::find(kOrders, name.order, &Order::name);
  if (order == kOrders.end()) return std::nullopt;

  const auto type = std::ranges::find(order->types, name.dataType, &DataType::name);
  if (type == order->types.end()) return std::nullopt;
  return describe(*order, *type);
}

}  // namespace heddle::protocol
