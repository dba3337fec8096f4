; Inactive lanes may read local memory and write back what they read, since no other thread uses it.
; They must not touch a buffer, although AVX2 has no masked access to shorts.
; FLAGS: --run=vectorization --isa=avx2 --masked

declare i64 @__heddle_local_id(i32)

; CHECK-LABEL: @local: unmasked-loads {{.*}}, blended-stores
; CHECK: %next = add <8 x i16>
; CHECK: [[OLD:%.*]] = load <8 x i16>, ptr addrspace(3) [[PLACE:%[0-9]+]],
; CHECK-NEXT: [[NEW:%.*]] = select <8 x i1> {{.*}}, <8 x i16> [[OLD]]
; CHECK-NEXT: store <8 x i16> [[NEW]], ptr addrspace(3) [[PLACE]],
define void @local(ptr addrspace(3) %data) {
  %id = call i64 @__heddle_local_id(i32 0)
  %own = getelementptr i16, ptr addrspace(3) %data, i64 %id
  %value = load i16, ptr addrspace(3) %own
  %next = add i16 %value, 1
  store i16 %next, ptr addrspace(3) %own
  ret void
}

; CHECK-LABEL: @global: none
; CHECK: load i16
; CHECK: store i16
define void @global(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_local_id(i32 0)
  %own = getelementptr i16, ptr addrspace(1) %data, i64 %id
  %value = load i16, ptr addrspace(1) %own
  %next = add i16 %value, 1
  store i16 %next, ptr addrspace(1) %own
  ret void
}
