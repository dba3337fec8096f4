// D2Q9 with one array per direction: pull from the neighbours, then collide or bounce back.
constant int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float WEIGHT[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                            1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

kernel void stream_and_collide(global const float* in, global float* out, global const uchar* solid,
                               int nx, int ny, float omega) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int cell = y * nx + x;
  int cells = nx * ny;

  float f[9];
  for (int d = 0; d < 9; d++) {
    int fromX = (x - DX[d] + nx) % nx;
    int fromY = (y - DY[d] + ny) % ny;
    f[d] = in[d * cells + fromY * nx + fromX];
  }

  if (solid[cell]) {
    for (int d = 0; d < 9; d++) {
      out[d * cells + cell] = f[OPPOSITE[d]];
    }
    return;
  }

  float density = 0.0f, ux = 0.0f, uy = 0.0f;
  for (int d = 0; d < 9; d++) {
    density += f[d];
    ux += DX[d] * f[d];
    uy += DY[d] * f[d];
  }
  ux /= density;
  uy /= density;

  for (int d = 0; d < 9; d++) {
    float along = 3.0f * (DX[d] * ux + DY[d] * uy);
    float equilibrium =
        WEIGHT[d] * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[d * cells + cell] = f[d] + omega * (equilibrium - f[d]);
  }
}
