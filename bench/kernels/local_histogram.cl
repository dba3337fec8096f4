// A histogram for each group. A local counter gives each outlier its place in a list.
#define BINS 64
#define TILE 2048

kernel void summarize(global const float* samples, float low, float scale, global int* histograms,
                      global int* outlierCounts, global int* outliers) {
  local int bins[BINS];
  local int outlierCount;
  int id = get_local_id(0);
  int group = get_group_id(0);
  if (id < BINS) bins[id] = 0;
  if (id == 0) outlierCount = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = id; i < TILE; i += get_local_size(0)) {
    int bin = (int)floor((samples[group * TILE + i] - low) * scale);
    if (bin >= 0 && bin < BINS) {
      atomic_inc(&bins[bin]);
    } else {
      outliers[group * TILE + atomic_inc(&outlierCount)] = i;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (id < BINS) histograms[group * BINS + id] = bins[id];
  if (id == 0) outlierCounts[group] = outlierCount;
}

// The order of a list varies, but its sum does not.
kernel void sum_outliers(global const int* outlierCounts, global const int* outliers,
                         global int* sums) {
  int group = get_global_id(0);
  int sum = 0;
  for (int i = 0; i < outlierCounts[group]; i++) {
    sum += outliers[group * TILE + i];
  }
  sums[group] = sum;
}
