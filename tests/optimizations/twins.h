// Twins are code that is both OpenCL C and C++. Heddle builds its text, and the host's compiler
// builds the same words into the reference. This is what C++ lacks of OpenCL C for that.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include "support/opencl.h"

#define GLOBAL
#define LOCAL
#define EACH(index, count) \
  for (int index = 0; index < (count); ++index)  // NOLINT(bugprone-macro-*)

namespace heddle::test {

using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

using std::clamp, std::max, std::min;
using std::cos, std::exp, std::log, std::rint, std::sin, std::sqrt;

inline uint rotate(uint value, uint bits) {
  return std::rotl(value, static_cast<int>(bits));
}

inline ulong mul_hi(ulong a, ulong b) {
  return static_cast<__uint128_t>(a) * b >> 64;
}

// The host runs one work-item after another.
inline void atomic_add(uint* place, uint term) {
  *place += term;
}

inline void atomic_xchg(float* place, float value) {
  *place = value;
}

// Builds `source` so that its floating-point operators round as the host's do.
inline Program buildTwin(const std::string& source, const std::string& options = "") {
  return Program(R"(
      #pragma OPENCL FP_CONTRACT OFF
      #define GLOBAL global
      #define LOCAL local
      #define EACH(index, count) for (int index = 0; index < (count); ++index)
      )" + source,
                 "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt " + options);
}

}  // namespace heddle::test
