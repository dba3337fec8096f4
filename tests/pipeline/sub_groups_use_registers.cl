// FLAGS: --isa=avx512 --print-stage=packet --kernel=k --local=16,1,1 --options=-cl-std=CL3.0
// CHECK: load <16 x i32>
// CHECK-NOT: {{store|barrier}}
// CHECK: shufflevector <16 x i32>
kernel void k(global int* data) {
  data[get_global_id(0)] = sub_group_scan_inclusive_add(data[get_global_id(0)]);
}
