// The part of math_special.cl that reads the same for float and double.

BUILTIN Real erfc(Real x) {
  return sleef_erfc(x);
}

BUILTIN Real tgamma(Real x) {
  return sleef_tgamma(x);
}

BUILTIN Real lgamma(Real x) {
  return sleef_lgamma(x);
}

BUILTIN Real lgamma_r(Real x, int* sign) {
  const Real whole = __builtin_elementwise_floor(x);
  const bool pole = x <= 0 && x == whole;
  const bool negative = x < 0 && whole * 0.5f != NEAREST(whole * 0.5f);
  *sign = pole ? 0 : negative ? -1 : 1;
  return lgamma(x);
}
