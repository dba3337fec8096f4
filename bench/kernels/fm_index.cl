// Counts the occurrences of DNA reads by backward search in a Burrows-Wheeler transform.
typedef struct {
  uint before[4];  // Of each base, in all earlier blocks.
  uint bases[4];   // For each base, one bit for each of 32 positions.
} Block;

uint rank(global const Block* blocks, int base, uint position) {
  global const Block* block = &blocks[position / 32];
  return block->before[base] + popcount(block->bases[base] & ((1u << position % 32) - 1));
}

kernel void count_reads(global const Block* blocks, constant uint* firstRow,
                        global const uchar* reads, int readLength, global int* counts) {
  int id = get_global_id(0);
  uint low = 0;
  uint high = firstRow[4];
  for (int i = readLength - 1; i >= 0 && low < high; i--) {
    int base = reads[id * readLength + i];
    low = firstRow[base] + rank(blocks, base, low);
    high = firstRow[base] + rank(blocks, base, high);
  }
  counts[id] = high - low;
}
