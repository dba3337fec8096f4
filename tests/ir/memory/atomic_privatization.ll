; Atomic updates go to a private copy if they are all one commutative operation, their results are
; unused, and nothing else accesses the buffer.
; FLAGS: --run=atomic-privatization

; CHECK-LABEL: @histogram: atomic-privatization (1)
; CHECK: [[COPY:%.*]] = alloca [256 x <16 x i32>]
; CHECK: store <16 x i32> zeroinitializer
; Within the copy the update is plain, and beyond it atomic.
; CHECK: [[NEW:%.*]] = add i32 {{.*}}, 7
; CHECK-NEXT: [[PLACE:%.*]] = getelementptr i8, ptr [[COPY]]
; CHECK-NEXT: store i32 [[NEW]], ptr [[PLACE]]
; CHECK: atomicrmw add {{.*}}, i32 7
; Only the elements that changed are merged.
; CHECK: icmp ne i32 [[SUM:%.*]], 0
; CHECK: atomicrmw add {{.*}}, i32 [[SUM]]
; CHECK: ret void
define void @histogram(ptr addrspace(1) noalias %counts, i64 %bin) {
  %count = getelementptr i32, ptr addrspace(1) %counts, i64 %bin
  atomicrmw add ptr addrspace(1) %count, i32 7 monotonic
  ret void
}

; One cache line serves constant offsets. It starts as the identity of the operation.
; CHECK-LABEL: @minimum: atomic-privatization (1)
; CHECK: alloca [1 x <16 x i32>]
; CHECK: store <16 x i32> splat (i32 2147483647)
define void @minimum(ptr addrspace(1) noalias %least, i32 %value) {
  atomicrmw min ptr addrspace(1) %least, i32 %value monotonic
  ret void
}

; CHECK-LABEL: @result_is_used: none
define void @result_is_used(ptr addrspace(1) noalias %counts, ptr addrspace(1) %out) {
  %ticket = atomicrmw add ptr addrspace(1) %counts, i32 1 monotonic
  store i32 %ticket, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @buffer_is_read: none
define void @buffer_is_read(ptr addrspace(1) noalias %counts) {
  atomicrmw add ptr addrspace(1) %counts, i32 1 monotonic
  load i32, ptr addrspace(1) %counts
  ret void
}

; CHECK-LABEL: @two_operations: none
define void @two_operations(ptr addrspace(1) noalias %counts) {
  atomicrmw add ptr addrspace(1) %counts, i32 1 monotonic
  atomicrmw max ptr addrspace(1) %counts, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @exchange: none
define void @exchange(ptr addrspace(1) noalias %counts) {
  atomicrmw xchg ptr addrspace(1) %counts, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @floats: none
define void @floats(ptr addrspace(1) noalias %counts) {
  atomicrmw fadd ptr addrspace(1) %counts, float 1.0 monotonic
  ret void
}
