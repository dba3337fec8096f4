#define ROTR(x, n) rotate((x), 32u - (n))

// The compression function on one block of 16 words per work-item. `constants` has the 64 round
// constants, then the 8 words of the initial state.
kernel void sha256(global const uint* blocks, global uint* digests, constant uint* constants) {
  uint id = get_global_id(0);

  uint w[64];
  for (int i = 0; i < 16; i++) {
    w[i] = blocks[id * 16 + i];
  }
  for (int i = 16; i < 64; i++) {
    uint s0 = ROTR(w[i - 15], 7) ^ ROTR(w[i - 15], 18) ^ (w[i - 15] >> 3);
    uint s1 = ROTR(w[i - 2], 17) ^ ROTR(w[i - 2], 19) ^ (w[i - 2] >> 10);
    w[i] = w[i - 16] + s0 + w[i - 7] + s1;
  }

  constant uint* initial = constants + 64;
  uint a = initial[0], b = initial[1], c = initial[2], d = initial[3];
  uint e = initial[4], f = initial[5], g = initial[6], h = initial[7];
  for (int i = 0; i < 64; i++) {
    uint t1 =
        h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + bitselect(g, f, e) + constants[i] + w[i];
    uint t2 = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g;
    g = f;
    f = e;
    e = d + t1;
    d = c;
    c = b;
    b = a;
    a = t1 + t2;
  }

  uint state[8] = {a, b, c, d, e, f, g, h};
  for (int i = 0; i < 8; i++) {
    digests[id * 8 + i] = initial[i] + state[i];
  }
}
