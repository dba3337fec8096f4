// The gamma functions, which SLEEF computes.
#include "math.h"

USE_SLEEF(lgamma, u10)
USE_SLEEF(tgamma, u10)

#define REAL_TEMPLATE "math_gamma.inc"
#include "real.h"
