; A hot kernel also unrolls a loop with an early exit and a small maximum trip count.
; FLAGS: --run=unrolling --hot

; CHECK-LABEL: @early_exit: unrolling (1)
; CHECK-COUNT-4: load i8
; CHECK-NOT: load i8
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
