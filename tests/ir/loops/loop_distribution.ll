; Costly work that no earlier iteration affects becomes vector code, and the sum keeps its order.
; Each later function differs from the first in one place.
; FLAGS: --run=loop-distribution

; CHECK-LABEL: @independent: loop-distribution (1)
; CHECK-COUNT-5: fdiv <16 x float>
; CHECK-NOT: fdiv
; CHECK: %total = fadd float %sum,
; CHECK-NOT: fdiv
define void @independent(ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %a = fdiv float 1.0, %x
  %b = fadd float %a, %x
  %c = fdiv float %a, %b
  %d = fadd float %c, %b
  %e = fdiv float %c, %d
  %f = fadd float %e, %d
  %g = fdiv float %e, %f
  %h = fadd float %g, %f
  %term = fdiv float %g, %h
  %total = fadd float %sum, %term
  store float %total, ptr addrspace(1) %out
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; %in is not `noalias`, so the store may change what a later iteration loads.
; CHECK-LABEL: @aliased: none
define void @aliased(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %a = fdiv float 1.0, %x
  %b = fadd float %a, %x
  %c = fdiv float %a, %b
  %d = fadd float %c, %b
  %e = fdiv float %c, %d
  %f = fadd float %e, %d
  %g = fdiv float %e, %f
  %h = fadd float %g, %f
  %term = fdiv float %g, %h
  %total = fadd float %sum, %term
  store float %total, ptr addrspace(1) %out
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; %a depends on the previous iteration.
; CHECK-LABEL: @carried: none
define void @carried(ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %a = fdiv float %sum, %x
  %b = fadd float %a, %x
  %c = fdiv float %a, %b
  %d = fadd float %c, %b
  %e = fdiv float %c, %d
  %f = fadd float %e, %d
  %g = fdiv float %e, %f
  %h = fadd float %g, %f
  %term = fdiv float %g, %h
  %total = fadd float %sum, %term
  store float %total, ptr addrspace(1) %out
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; %more depends on the data, so the trip count is not known on entry.
; CHECK-LABEL: @uncounted: none
define void @uncounted(ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
  %x = load float, ptr addrspace(1) %from
  %a = fdiv float 1.0, %x
  %b = fadd float %a, %x
  %c = fdiv float %a, %b
  %d = fadd float %c, %b
  %e = fdiv float %c, %d
  %f = fadd float %e, %d
  %g = fdiv float %e, %f
  %h = fadd float %g, %f
  %term = fdiv float %g, %h
  %total = fadd float %sum, %term
  store float %total, ptr addrspace(1) %out
  %next = add nuw nsw i64 %i, 1
  %more = fcmp ogt float %x, 0.0
  br i1 %more, label %loop, label %end
end:
  ret void
}
