// In (0, 1].
float uniform(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return ((*state >> 8) + 1) / 16777216.0f;
}

float gaussian(uint* state) {
  float radius = sqrt(-2.0f * log(uniform(state)));
  return radius * cos(2.0f * M_PI_F * uniform(state));
}

// The pay-off of an Asian call along one random path of prices.
kernel void simulate(global const uint* seeds, global float* payoffs, int steps, float drift,
                     float volatility, float strike) {
  uint state = seeds[get_global_id(0)];
  float price = 1.0f, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    price *= exp(drift + volatility * gaussian(&state));
    sum += price;
  }
  payoffs[get_global_id(0)] = fmax(sum / steps - strike, 0.0f);
}
