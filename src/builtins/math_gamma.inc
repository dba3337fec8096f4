// The part of math_gamma.cl that reads the same for float and double.

HELPER bool hasNegativeGamma(Real x) {
  const Real halfOfWhole = __builtin_elementwise_floor(x) * 0.5f;
  return x < 0 && halfOfWhole != NEAREST(halfOfWhole);
}

// SLEEF loses the sign of a result that underflows.
BUILTIN Real tgamma(Real x) {
  const Real result = sleef_tgamma(x);
  return hasNegativeGamma(x) ? -ABS(result) : result;
}

BUILTIN Real lgamma(Real x) {
  return sleef_lgamma(x);
}

BUILTIN Real lgamma_r(Real x, int* sign) {
  const bool pole = x <= 0 && x == NEAREST(x);
  *sign = pole ? 0 : hasNegativeGamma(x) ? -1 : 1;
  return lgamma(x);
}
