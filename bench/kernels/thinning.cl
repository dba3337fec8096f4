// One pass of Zhang-Suen thinning: removes the edge pixels that do not hold a shape together.
kernel void thin(global const uchar* in, global uchar* out, int side, int pass) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int at = y * side + x;
  uchar pixel = in[at];

  if (pixel && x > 0 && y > 0 && x < side - 1 && y < side - 1) {
    // Clockwise from north.
    uchar n[8] = {in[at - side], in[at - side + 1], in[at + 1], in[at + side + 1],
                  in[at + side], in[at + side - 1], in[at - 1], in[at - side - 1]};
    int neighbours = 0;
    int rises = 0;
    for (int i = 0; i < 8; i++) {
      neighbours += n[i];
      if (!n[i] && n[(i + 1) % 8]) rises++;
    }
    bool held = pass == 0 ? n[2] && n[4] && (n[0] || n[6]) : n[0] && n[6] && (n[2] || n[4]);
    if (neighbours >= 2 && neighbours <= 6 && rises == 1 && !held) pixel = 0;
  }
  out[at] = pixel;
}
