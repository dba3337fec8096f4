// FLAGS: --kernel=k --isa=avx512 --global=4096,1,1 --disjoint --print-stage=item
// CHECK-COUNT-4: load i8
// CHECK-NOT: load i8
kernel void k(global int* lengths, global const uchar* text) {
  int length = 0;
  while (length < 4 && text[get_global_id(0) + length] > length)
    ++length;
  lengths[get_global_id(0)] = length;
}
