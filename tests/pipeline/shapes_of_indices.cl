// FLAGS: --isa=sse4.2 --print-stage=shapes --kernel=k --local=4,1,1 --global=64,1,1
kernel void k(global int* out, global const int* in, uint n) {
  const uint lid = get_local_id(0);
  // CHECK: lshr {{.*}}; shared [0 0 1 1]
  const int halved = in[lid / 2];
  // CHECK: zext {{.*}}; shared [0 1 2 3] mod 2^32
  const int wrapped = in[lid + n];
  // CHECK: urem {{.*}}; likely [0 1 2 3]
  const int periodic = in[(lid + 5) % n];
  // CHECK: load {{.*}}; uniform
  out[lid] = halved + wrapped + periodic + in[get_group_id(0)];
}
