; A loop tests a batch of iterations at once and skips the idle ones, if the test is safe to run for
; iterations that the loop may never take.
; FLAGS: --run=vectorized-search

; The trip count is unknown, so the test reads only within the page of the current iteration.
; CHECK-LABEL: @search: vectorized-search (1)
; CHECK: [[IN_PAGE:%.*]] = icmp ult i64 {{.*}}, 4096
; CHECK-NEXT: br i1 [[IN_PAGE]], label %test,
; CHECK: @llvm.cttz
; CHECK: [[FOUND:%.*]] = icmp eq <16 x i32>
; CHECK-NEXT: freeze <16 x i1> [[FOUND]]
define void @search(ptr addrspace(1) %keys, ptr addrspace(1) %out, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr addrspace(1) %keys, i64 %i
  %key = load i32, ptr addrspace(1) %from
  %next = add nuw nsw i64 %i, 1
  %found = icmp eq i32 %key, %wanted
  br i1 %found, label %end, label %loop
end:
  store i64 %i, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @test_may_trap: none
define void @test_may_trap(ptr addrspace(1) %keys, ptr addrspace(1) %out, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr addrspace(1) %keys, i64 %i
  %key = load i32, ptr addrspace(1) %from
  %next = add nuw nsw i64 %i, 1
  %rest = urem i32 %wanted, %key
  %found = icmp eq i32 %rest, 0
  br i1 %found, label %end, label %loop
end:
  store i64 %i, ptr addrspace(1) %out
  ret void
}

; An entry past the end of the search may be no valid index.
; CHECK-LABEL: @indirect_load: none
define void @indirect_load(ptr addrspace(1) %order, ptr addrspace(1) %keys, i32 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr addrspace(1) %order, i64 %i
  %index = load i64, ptr addrspace(1) %slot
  %from = getelementptr inbounds i32, ptr addrspace(1) %keys, i64 %index
  %key = load i32, ptr addrspace(1) %from
  %next = add nuw nsw i64 %i, 1
  %found = icmp eq i32 %key, %wanted
  br i1 %found, label %end, label %loop
end:
  store i64 %i, ptr addrspace(1) %order
  ret void
}

; The test reads only as far as the loop is sure to go.
; CHECK-LABEL: @filter: vectorized-search (1)
; CHECK: [[IN_RANGE:%.*]] = icmp ule i64
; CHECK-NEXT: br i1 [[IN_RANGE]], label %test,
; CHECK-COUNT-2: fcmp olt <16 x float>
; CHECK: fadd float
define void @filter(ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i64 %count, float %cut) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi float [ 0.0, %entry ], [ %kept, %latch ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %near = fcmp olt float %x, %cut
  br i1 %near, label %busy, label %latch
busy:
  %total = fadd float %sum, %x
  store float %total, ptr addrspace(1) %out
  br label %latch
latch:
  %kept = phi float [ %total, %busy ], [ %sum, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; %in is not `noalias`, so a busy iteration may change what a later one tests.
; CHECK-LABEL: @aliased_filter: none
define void @aliased_filter(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %count, float %cut) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi float [ 0.0, %entry ], [ %kept, %latch ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %near = fcmp olt float %x, %cut
  br i1 %near, label %busy, label %latch
busy:
  %total = fadd float %sum, %x
  store float %total, ptr addrspace(1) %out
  br label %latch
latch:
  %kept = phi float [ %total, %busy ], [ %sum, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; No iteration is idle, since each changes %sum.
; CHECK-LABEL: @never_idle: none
define void @never_idle(ptr addrspace(1) noalias %in, ptr addrspace(1) %out,
                        i64 %count, float %cut) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi float [ 0.0, %entry ], [ %kept, %latch ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %near = fcmp olt float %x, %cut
  br i1 %near, label %busy, label %latch
busy:
  %total = fadd float %sum, %x
  store float %total, ptr addrspace(1) %out
  br label %latch
latch:
  %kept = phi float [ %total, %busy ], [ %x, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}
