// Lets one text serve float and double: a source defines REAL_TEMPLATE as a file's name and
// includes this, which includes that file once for each type.

#define Real float
#define RealBits int
#define WrappingBits uint
#define AS_REAL as_float
#define MANTISSA_BITS 23
#define MAX_EXPONENT 127
#define BY_PRECISION(single, double) single
#include REAL_TEMPLATE
#undef Real
#undef RealBits
#undef WrappingBits
#undef AS_REAL
#undef MANTISSA_BITS
#undef MAX_EXPONENT
#undef BY_PRECISION

#define Real double
#define RealBits long
#define WrappingBits ulong
#define AS_REAL as_double
#define MANTISSA_BITS 52
#define MAX_EXPONENT 1023
#define BY_PRECISION(single, double) double
#include REAL_TEMPLATE
#undef Real
#undef RealBits
#undef WrappingBits
#undef AS_REAL
#undef MANTISSA_BITS
#undef MAX_EXPONENT
#undef BY_PRECISION

#undef REAL_TEMPLATE
