// Extends protein seed hits both ways without gaps, until the score drops too far below its best.
#define LETTERS 20

int extend(global const uchar* query, global const uchar* subject, int length,
           constant char* matrix, int q, int s, int step, int drop) {
  int score = 0;
  int best = 0;
  while (q >= 0 && s >= 0 && q < length && s < length) {
    score += matrix[query[q] * LETTERS + subject[s]];
    if (score > best) {
      best = score;
    } else if (best - score > drop) {
      break;
    }
    q += step;
    s += step;
  }
  return best;
}

kernel void extend_seeds(global const uchar* query, global const uchar* subject, int length,
                         constant char* matrix, global const int2* seeds, int drop,
                         global int* scores) {
  int2 seed = seeds[get_global_id(0)];
  int right = extend(query, subject, length, matrix, seed.x, seed.y, 1, drop);
  int left = extend(query, subject, length, matrix, seed.x - 1, seed.y - 1, -1, drop);
  scores[get_global_id(0)] = left + right;
}
