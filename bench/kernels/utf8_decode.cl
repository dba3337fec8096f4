// Each work-item converts one string from UTF-8 to UTF-16.
kernel void to_utf16(global const uchar* text, global const int* starts,
                     global const int* outStarts, global ushort* out) {
  int id = get_global_id(0);
  int at = starts[id];
  int to = outStarts[id];
  while (at < starts[id + 1]) {
    uint code = text[at++];
    int more = 0;
    if (code >= 0xF0) {
      code &= 0x07;
      more = 3;
    } else if (code >= 0xE0) {
      code &= 0x0F;
      more = 2;
    } else if (code >= 0xC0) {
      code &= 0x1F;
      more = 1;
    }
    while (more-- > 0)
      code = code << 6 | (text[at++] & 0x3F);

    if (code < 0x10000) {
      out[to++] = code;
    } else {
      code -= 0x10000;
      out[to++] = 0xD800 | code >> 10;
      out[to++] = 0xDC00 | (code & 0x3FF);
    }
  }
}
