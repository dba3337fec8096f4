// The error functions.

// 1 - exp(x * p(x)), which needs no second formula near zero and ends at exactly 1.
BUILTIN Real erf(Real x) {
  const Real saturated = BY_PRECISION(4, 6);
  const Real a = saturated < ABS(x) ? saturated : ABS(x);
  const Real p = BY_PRECISION(
      POLYNOMIAL(a, -0x1.20dd76p0f, -0x1.45f26cp-1f, -0x1.a5301ap-4f, 0x1.3d7ecep-6f,
                 -0x1.3f35eap-12f, -0x1.322262p-10f, 0x1.6c1e08p-12f, -0x1.2ac468p-15f),
      POLYNOMIAL(a, -0x1.20dd750429b6cp0, -0x1.45f306dc9cb7ep-1, -0x1.a4f4e2a15cfd2p-4,
                 0x1.3966857539c3bp-6, 0x1.b6b744ef9931cp-13, -0x1.bca7256da09ebp-10,
                 0x1.356bbff0b77ep-11, -0x1.b4ea914ae1a2ap-16, -0x1.0cc98c6752accp-14,
                 0x1.e5d7cf896e883p-16, -0x1.350a4a3cb7333p-19, -0x1.11dcc26f4de09p-18,
                 0x1.7ec9d9454f06bp-19, -0x1.2e089dc57fb88p-20, 0x1.4e790ecb5d77fp-22,
                 -0x1.0e96bb194b6bbp-24, 0x1.3a8e4f9f82df3p-27, -0x1.e86e4fcf8f587p-31,
                 0x1.8ea6f8afa3e37p-35, 0x1.248bb2b0fa835p-41, -0x1.dd80e27854c4fp-43,
                 0x1.3cdeeb1b17c9bp-47));
  return COPY_SIGN(boundedExpm1(a * p), x);
}

// exp(-x^2) * p(q) / (x + k), where q = (x - k) / (x + k) takes the long range into [-1, 1].
BUILTIN Real erfc(Real x) {
  const Real vanished = BY_PRECISION(10.2f, 27.3);
  const Real k = BY_PRECISION(2, 4);
  const Real a = vanished < ABS(x) ? vanished : ABS(x);
  const Real reciprocal = 1 / (a + k);
  const Real q = (a - k) * reciprocal;
  const Real p = BY_PRECISION(
      POLYNOMIAL(q, 0x1.058672p0f, -0x1.5fd39p-1f, 0x1.1e2d48p-2f, -0x1.2a7a48p-5f, -0x1.5ffc16p-6f,
                 0x1.a5e7acp-8f, 0x1.86767ep-9f, -0x1.8c11f8p-11f, -0x1.e4590ap-12f),
      POLYNOMIAL(q, 0x1.18932bf08e155p0, -0x1.f3fe31ecb49d7p-1, 0x1.8be202d26c661p-1,
                 -0x1.14eacb1acf987p-1, 0x1.52cac23713ea5p-2, -0x1.645fd8a505dfdp-3,
                 0x1.38dbd2c7b8609p-4, -0x1.b00c050c9af5dp-6, 0x1.908f47e6c185bp-8,
                 -0x1.269b8c9af094ep-12, -0x1.dd28922900f08p-12, 0x1.72cfa47c05f09p-13,
                 -0x1.e74e4a2759f42p-19, -0x1.3c98c76c26332p-16, 0x1.3a4239fd22936p-18,
                 0x1.82713fa9b8325p-20, -0x1.bc2cff31505cdp-21, -0x1.7e5dba2af44c2p-24,
                 0x1.c8c220075c5f8p-24, 0x1.9d42415ab883ap-28, -0x1.f607493f0bb17p-28));

  const Real square = a * a;
  const Real rounded = roundedLog2OfExp(-square);
  const Real r = reduceByLn2(-square, rounded) - productError(a, a, square);
  const Real tail = scale(smallExp(r), rounded) * (p * reciprocal);
  return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}
