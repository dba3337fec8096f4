#pragma once

#include <vector>

#include "protocol/image_abi.h"
#include "runtime/context.h"

namespace heddle::runtime {

class Sampler final : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Sampler;

  using Properties = std::vector<cl_sampler_properties>;

  struct Modes {
    bool hasNormalizedCoordinates;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
  };

  Sampler(Context& context, const Modes& modes, Properties properties)
      : ContextObject(context), modes_(modes), properties_(std::move(properties)) {}

  const Modes& modes() const { return modes_; }
  const Properties& properties() const { return properties_; }

  // The value that a kernel receives for it. The API and OpenCL C list the addressing modes in the
  // same order.
  std::uint64_t flags() const {
    return (modes_.hasNormalizedCoordinates ? kHeddleNormalizedCoordinates : 0) |
           (modes_.addressing - CL_ADDRESS_NONE) * kHeddleClampToEdge |
           (modes_.filter == CL_FILTER_LINEAR ? kHeddleLinear : kHeddleNearest);
  }

 private:
  Modes modes_;
  Properties properties_;
};

}  // namespace heddle::runtime
