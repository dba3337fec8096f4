; A loop is unrolled by a cache line if each lane reads along its own row, equally far.
; FLAGS: --run=row-unrolling

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @rows: row-unrolling (1)
; CHECK-COUNT-16: load float
; CHECK-NOT: load float
define void @rows(ptr addrspace(1) %matrix, ptr addrspace(1) %out) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr [512 x float], ptr addrspace(1) %matrix, i64 %id, i64 %i
  %x = load float, ptr addrspace(1) %from
  %total = fadd float %sum, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 512
  br i1 %more, label %loop, label %end
end:
  store float %total, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @columns: none
define void @columns(ptr addrspace(1) %matrix, ptr addrspace(1) %out) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr [512 x float], ptr addrspace(1) %matrix, i64 %i, i64 %id
  %x = load float, ptr addrspace(1) %from
  %total = fadd float %sum, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 512
  br i1 %more, label %loop, label %end
end:
  store float %total, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @triangle: none
define void @triangle(ptr addrspace(1) %matrix, ptr addrspace(1) %out) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %from = getelementptr [512 x float], ptr addrspace(1) %matrix, i64 %id, i64 %i
  %x = load float, ptr addrspace(1) %from
  %total = fadd float %sum, %x
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %id
  br i1 %more, label %loop, label %end
end:
  store float %total, ptr addrspace(1) %out
  ret void
}
