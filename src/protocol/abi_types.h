// Fixed-width integers under the same names in C++ and in OpenCL C, whose own types have fixed
// widths.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef uchar uint8_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
#else
#include <cstdint>

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;
#endif
