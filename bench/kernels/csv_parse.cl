// Each work-item parses one line of decimal numbers into columns. A quoted field counts as zero.
kernel void parse(global const char* text, global const int* lineStarts, global float* columns) {
  int line = get_global_id(0);
  int field = 0;
  int digits = 0;
  float divisor = 1;
  bool fraction = false, quoted = false;

  for (int at = lineStarts[line]; at < lineStarts[line + 1]; at++) {
    char c = text[at];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;

    switch (c) {
      case ',':
      case '\n':
        columns[field++ * get_global_size(0) + line] = digits / divisor;
        digits = 0;
        divisor = 1;
        fraction = false;
        break;
      case '-': divisor = -divisor; break;
      case '.': fraction = true; break;
      default:
        if (c >= '0' && c <= '9') {
          digits = digits * 10 + (c - '0');
          if (fraction) divisor *= 10;
        }
    }
  }
}
