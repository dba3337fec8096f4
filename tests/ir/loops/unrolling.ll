; A short loop with a known trip count is unrolled, which puts its private array in registers.
; FLAGS: --run=unrolling

; CHECK-LABEL: @array: unrolling (1)
; CHECK-NOT: {{alloca|phi}}
; CHECK: store i64 2, ptr addrspace(1) %out
define void @array(ptr addrspace(1) %out) {
entry:
  %array = alloca [3 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %end
end:
  %third = getelementptr i64, ptr %array, i64 2
  %value = load i64, ptr %third
  store i64 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @unknown_trip_count: none
define void @unknown_trip_count(ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr addrspace(1) %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @long: none
define void @long(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr addrspace(1) %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %end
end:
  ret void
}

; This kernel is not hot. Compare unrolling_hot.ll.
; CHECK-LABEL: @early_exit: none
define void @early_exit(ptr addrspace(1) %text, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  %ends = icmp eq i8 %letter, 0
  br i1 %ends, label %end, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %end
end:
  %length = phi i64 [ %i, %loop ], [ %next, %latch ]
  store i64 %length, ptr addrspace(1) %out
  ret void
}
