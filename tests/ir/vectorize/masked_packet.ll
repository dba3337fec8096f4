; A masked packet accesses memory only for its active lanes.
; FLAGS: --run=vectorization --lanes=8 --masked

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @copy:
; CHECK: [[ACTIVE:%.*]] = icmp {{.*}} <8 x i32>
; CHECK: @llvm.masked.load{{.*}} <8 x i1> [[ACTIVE]]
; CHECK: @llvm.masked.store{{.*}} <8 x i1> [[ACTIVE]]
define void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %id
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}
