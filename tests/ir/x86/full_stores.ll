; A store whose mask is known only at run time gets a plain version for a full mask.
; FLAGS: --run=full-stores --isa=avx2

; CHECK-LABEL: @unknown: full-stores (1)
; CHECK: [[FULL:%.*]] = icmp eq i8 {{.*}}, -1
; CHECK-NEXT: br i1 [[FULL]]
; CHECK: store <8 x i32> %value, ptr %to, align 1
; CHECK: call void @llvm.masked.store
define void @unknown(<8 x i32> %value, ptr %to, <8 x i1> %mask) {
  call void @llvm.masked.store.v8i32.p0(<8 x i32> %value, ptr align 1 %to, <8 x i1> %mask)
  ret void
}

; CHECK-LABEL: @known: none
define void @known(<2 x i64> %value, ptr %to) {
  call void @llvm.masked.store.v2i64.p0(<2 x i64> %value, ptr align 1 %to, <2 x i1> <i1 1, i1 0>)
  ret void
}
