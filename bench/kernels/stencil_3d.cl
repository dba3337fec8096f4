#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

kernel void jacobi(global const float* in, global float* out, int nx, int ny, int nz) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int z = get_global_id(2);

  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
    out[AT(x, y, z)] = 0.4f * in[AT(x, y, z)] +
                       0.1f * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                               in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]);
  } else {
    out[AT(x, y, z)] = in[AT(x, y, z)];
  }
}
