// An inclusive scan of each group: within sub-groups first, then over their totals.
kernel void scan(global const int* in, global int* out, local int* totals) {
  int value = sub_group_scan_inclusive_add(in[get_global_id(0)]);
  if (get_sub_group_local_id() == get_sub_group_size() - 1) totals[get_sub_group_id()] = value;
  barrier(CLK_LOCAL_MEM_FENCE);

  int before = 0;
  for (uint i = get_sub_group_local_id(); i < get_sub_group_id(); i += get_sub_group_size()) {
    before += totals[i];
  }
  out[get_global_id(0)] = value + sub_group_reduce_add(before);
}
