// Each work-item compares every pattern with the text at one position.
kernel void clear(global int* hits) {
  hits[get_global_id(0)] = 0;
}

kernel void search(global const uchar* text, int length, constant uchar* patterns,
                   constant int* starts, int patternCount, global int* hits) {
  int position = get_global_id(0);
  for (int p = 0; p < patternCount; p++) {
    int size = starts[p + 1] - starts[p];
    if (position + size > length) continue;

    int i = 0;
    while (i < size && text[position + i] == patterns[starts[p] + i])
      i++;
    if (i == size) atomic_inc(&hits[p]);
  }
}
