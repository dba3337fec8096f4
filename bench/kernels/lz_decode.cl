// Each work-item expands one LZ77 block. A token is a run of literals or a copy of earlier output.
kernel void expand(global const uchar* packed, global const int* starts, global uchar* out,
                   int blockSize) {
  int block = get_global_id(0);
  global const uchar* in = packed + starts[block];
  global const uchar* end = packed + starts[block + 1];
  global uchar* to = out + block * blockSize;

  while (in < end) {
    uchar token = *in++;
    int length = token & 127;
    if (token & 128) {
      int distance = in[0] | in[1] << 8;
      in += 2;
      for (int i = 0; i < length; i++) {
        to[i] = to[i - distance];
      }
    } else {
      for (int i = 0; i < length; i++) {
        to[i] = *in++;
      }
    }
    to += length;
  }
}
