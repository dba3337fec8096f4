kernel void collatz(global uint* lengths) {
  ulong n = get_global_id(0) + 1;
  uint steps = 0;
  while (n != 1) {
    if (n % 2 == 0) {
      n /= 2;
    } else {
      n = 3 * n + 1;
    }
    steps++;
  }
  lengths[get_global_id(0)] = steps;
}
