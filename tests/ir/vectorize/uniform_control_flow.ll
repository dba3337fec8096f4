; A branch or loop that all lanes take alike stays as it is, and needs no mask.
; FLAGS: --run=vectorization --lanes=8

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @branch:
; CHECK-NOT: x i1>
; CHECK: [[WANTED:%.*]] = icmp ne i32 %flag, 0
; CHECK-NOT: x i1>
; CHECK: br i1 [[WANTED]]
; CHECK-NOT: x i1>
; CHECK: store <8 x i32>
; CHECK-NOT: x i1>
define void @branch(ptr addrspace(1) %out, i32 %flag) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %wanted = icmp ne i32 %flag, 0
  br i1 %wanted, label %then, label %end
then:
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

; CHECK-LABEL: @loop:
; CHECK-NOT: x i1>
; CHECK-DAG: phi i32
; CHECK-DAG: phi <8 x float>
; CHECK-NOT: x i1>
; CHECK: fmul <8 x float>
; CHECK-NOT: x i1>
define void @loop(ptr addrspace(1) %data, i32 %count) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %first = load float, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi float [ %first, %entry ], [ %square, %loop ]
  %square = fmul float %x, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  store float %square, ptr addrspace(1) %own
  ret void
}
