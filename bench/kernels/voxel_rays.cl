// Casts a ray for each pixel through a voxel grid, cell by cell, to the first solid one.
kernel void cast(global const uchar* voxels, int side, int eyeX, int eyeY, int eyeZ,
                 global int* hits) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int width = get_global_size(0);
  int3 direction = (int3)(2 * x + 1 - width, 2 * y + 1 - width, width);
  int3 step = (int3)(direction.x < 0 ? -1 : 1, direction.y < 0 ? -1 : 1, 1);
  // Times in fixed point: to cross a cell, and to reach the next wall from the cell's centre.
  int3 delta = (1 << 20) / (direction * step);
  int3 next = delta / 2;
  int3 cell = (int3)(eyeX, eyeY, eyeZ);

  int hit = -1;
  while (all(cell >= 0) && all(cell < side)) {
    int index = (cell.z * side + cell.y) * side + cell.x;
    if (voxels[index]) {
      hit = index;
      break;
    }
    if (next.x <= next.y && next.x <= next.z) {
      cell.x += step.x;
      next.x += delta.x;
    } else if (next.y <= next.z) {
      cell.y += step.y;
      next.y += delta.y;
    } else {
      cell.z += step.z;
      next.z += delta.z;
    }
  }
  hits[y * width + x] = hit;
}
