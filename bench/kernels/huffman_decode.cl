// Each work-item decodes one chunk of a canonical Huffman stream, a bit at a time.
kernel void decode(global const uint* stream, global const int* firstBit,
                   constant int* codesOfLength, constant uchar* symbols, global uchar* out,
                   int chunkSize) {
  int chunk = get_global_id(0);
  int bit = firstBit[chunk];
  for (int i = 0; i < chunkSize; i++) {
    int code = 0;
    int firstCode = 0;
    int firstSymbol = 0;
    for (int length = 1;; length++) {
      code = code << 1 | (stream[bit >> 5] >> (bit & 31) & 1);
      bit++;
      int count = codesOfLength[length];
      if (code < firstCode + count) break;

      firstSymbol += count;
      firstCode = (firstCode + count) << 1;
    }
    out[chunk * chunkSize + i] = symbols[firstSymbol + code - firstCode];
  }
}
