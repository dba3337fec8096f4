; Packets run in lockstep if they surely reach the same barriers. A condition that is loaded from
; one address does not prove that if the memory may change from one packet to the next.
; FLAGS: --run=barrier-splitting

declare i64 @__heddle_local_id(i32)
declare void @__heddle_barrier() convergent
declare void @__heddle_yield() convergent

; No packet saves the induction variable.
; CHECK-LABEL: @uniform_loop: lockstep (1)
; CHECK-NOT: store
define void @uniform_loop(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__heddle_barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @divergent_loop: none
; CHECK: store i64 %i
define void @divergent_loop() {
entry:
  %id = call i64 @__heddle_local_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ %id, %entry ], [ %next, %loop ]
  call void @__heddle_barrier()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @written_before_a_barrier: lockstep (1)
define void @written_before_a_barrier(ptr addrspace(3) %flag) {
entry:
  store i32 1, ptr addrspace(3) %flag
  call void @__heddle_barrier()
  %value = load i32, ptr addrspace(3) %flag
  %wanted = icmp ne i32 %value, 0
  br i1 %wanted, label %then, label %end
then:
  call void @__heddle_barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @written_between_the_barriers: none
define void @written_between_the_barriers(ptr addrspace(3) %flag) {
entry:
  %value = load i32, ptr addrspace(3) %flag
  store i32 1, ptr addrspace(3) %flag
  %wanted = icmp ne i32 %value, 0
  br i1 %wanted, label %then, label %end
then:
  call void @__heddle_barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @buffer: lockstep (1)
define void @buffer(ptr addrspace(1) %flag, ptr addrspace(1) %other) {
entry:
  store i32 1, ptr addrspace(1) %other
  %value = load i32, ptr addrspace(1) %flag
  %wanted = icmp ne i32 %value, 0
  br i1 %wanted, label %then, label %end
then:
  call void @__heddle_barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @buffer_beside_an_atomic: none
define void @buffer_beside_an_atomic(ptr addrspace(1) %flag, ptr addrspace(1) %other) {
entry:
  atomicrmw add ptr addrspace(1) %other, i32 1 seq_cst
  %value = load i32, ptr addrspace(1) %flag
  %wanted = icmp ne i32 %value, 0
  br i1 %wanted, label %then, label %end
then:
  call void @__heddle_barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @yield: none
define void @yield() {
  call void @__heddle_yield()
  ret void
}
