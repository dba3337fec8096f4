// Schoolbook products of 512-bit numbers, with the least significant word first.
#define WORDS 16

kernel void multiply(global const uint* left, global const uint* right, global uint* products) {
  int id = get_global_id(0);
  uint a[WORDS], b[WORDS], product[2 * WORDS];
  for (int i = 0; i < WORDS; i++) {
    a[i] = left[id * WORDS + i];
    b[i] = right[id * WORDS + i];
    product[i] = 0;
  }

  for (int i = 0; i < WORDS; i++) {
    uint carry = 0;
    for (int j = 0; j < WORDS; j++) {
      ulong sum = (ulong)a[i] * b[j] + product[i + j] + carry;
      product[i + j] = (uint)sum;
      carry = sum >> 32;
    }
    product[i + WORDS] = carry;
  }

  for (int i = 0; i < 2 * WORDS; i++) {
    products[id * 2 * WORDS + i] = product[i];
  }
}
