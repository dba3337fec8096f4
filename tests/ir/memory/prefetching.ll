; A loop prefetches for a later iteration if the hardware cannot predict its stride.
; FLAGS: --run=prefetching

declare i64 @__heddle_global_id(i32)
declare void @__heddle_barrier() convergent

; CHECK-LABEL: @far_stride: prefetching (1)
; CHECK: [[LATER:%.*]] = getelementptr i8, ptr addrspace(1) %from, i64 131072
; CHECK-NEXT: @llvm.prefetch.p1(ptr addrspace(1) [[LATER]], i32 0,
define void @far_stride(ptr addrspace(1) %in, i64 %count) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %i, %id
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  load float, ptr addrspace(1) %from
  %next = add i64 %i, 4096
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @short_stride: none
define void @short_stride(ptr addrspace(1) %in, i64 %count) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %i, %id
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  load float, ptr addrspace(1) %from
  %next = add i64 %i, 16
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The hardware idles while the group computes, so even a short stride is prefetched.
; CHECK-LABEL: @barrier: prefetching (1)
; CHECK: @__heddle_barrier
; CHECK: @llvm.prefetch
define void @barrier(ptr addrspace(1) %in, i64 %count) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %i, %id
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  load float, ptr addrspace(1) %from
  call void @__heddle_barrier()
  %next = add i64 %i, 16
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @unknown_stride: prefetching (1)
define void @unknown_stride(ptr addrspace(1) %in, i64 %count, i64 %stride) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %i, %id
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  load float, ptr addrspace(1) %from
  %next = add i64 %i, %stride
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Computing the stride must not trap.
; CHECK-LABEL: @divided_stride: none
define void @divided_stride(ptr addrspace(1) %in, i64 %count, i64 %divisor) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %i, %id
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  load float, ptr addrspace(1) %from
  %stride = udiv i64 %count, %divisor
  %next = add i64 %i, %stride
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}
