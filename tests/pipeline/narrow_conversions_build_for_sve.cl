// FLAGS: --isa=sve256 --options=-g --emit-asm
// CHECK: ucvtf
kernel void k(global float* out, global uchar* bytes, global ulong* in, global double4* reals) {
  vstore4(convert_float4(-(*reals < 7)), 0, out);
  vstore4(convert_float4(convert_uchar4(vload4(0, in))), 1, out);
  vstore3(convert_float3(convert_ushort3(vload3(2, in))), 4, out);
  vstore3(convert_uchar3(vload3(4, in)), 0, bytes);
}
