// Each work-item enqueues one tiny child.
kernel void spawn(queue_t queue, global int* results, int flags) {
  int i = get_global_id(0);
  enqueue_kernel(queue, flags, ndrange_1D(1), ^{
    results[i] = i;
  });
}
