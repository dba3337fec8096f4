// The error and gamma functions, which SLEEF computes. The float erf is with the exponentials.
#include "math.h"

USE_SLEEF(erf, u10)
USE_SLEEF(erfc, u15)
USE_SLEEF(lgamma, u10)
USE_SLEEF(tgamma, u10)

BUILTIN double erf(double x) {
  return sleef_erf(x);
}

#define REAL_TEMPLATE "math_special.inc"
#include "real.h"
