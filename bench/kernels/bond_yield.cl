// Finds each bond's yield from its price by Newton's method, over its own number of coupons.
typedef struct {
  float price;
  float coupon;
  float firstPayment;  // In years; the others follow every half year.
  int payments;
} Bond;

kernel void solve_yield(global const Bond* bonds, global float* yields) {
  Bond bond = bonds[get_global_id(0)];
  float rate = 0.04f;
  for (int iteration = 0; iteration < 30; iteration++) {
    float value = 0;
    float slope = 0;
    for (int i = 0; i < bond.payments; i++) {
      float time = bond.firstPayment + 0.5f * i;
      float cash = i == bond.payments - 1 ? bond.coupon + 100 : bond.coupon;
      float present = cash * exp(-rate * time);
      value += present;
      slope -= time * present;
    }
    float change = (value - bond.price) / slope;
    rate -= change;
    if (fabs(change) < 1e-5f) break;
  }
  yields[get_global_id(0)] = rate;
}
