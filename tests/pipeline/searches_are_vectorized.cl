// FLAGS: --isa=avx512 --print-stage=final --kernel=k --global=1
// CHECK-DAG: icmp eq <16 x i32>
// CHECK-DAG: @llvm.cttz.i64
kernel void k(global int* places, global const int* keys) {
  int place = 0;
  while (keys[place] != places[get_global_id(0)])
    ++place;
  places[get_global_id(0)] = place;
}
