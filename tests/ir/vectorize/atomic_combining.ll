; Lanes share one atomic update if they have one address and the operation is associative.
; FLAGS: --run=vectorization --lanes=8

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @one_address: atomic-combining (1)
; CHECK: [[SUM:%.*]] = extractelement <8 x i64>
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %total, i64 [[SUM]]
; CHECK-NOT: atomicrmw
define void @one_address(ptr addrspace(1) %total) {
  %id = call i64 @__heddle_global_id(i32 0)
  atomicrmw add ptr addrspace(1) %total, i64 %id monotonic
  ret void
}

; CHECK-LABEL: @many_addresses: none
define void @many_addresses(ptr addrspace(1) %totals) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %totals, i64 %id
  atomicrmw add ptr addrspace(1) %own, i64 %id monotonic
  ret void
}

; CHECK-LABEL: @floats: none
define void @floats(ptr addrspace(1) %total) {
  %id = call i64 @__heddle_global_id(i32 0)
  %term = uitofp i64 %id to float
  atomicrmw fadd ptr addrspace(1) %total, float %term monotonic
  ret void
}
