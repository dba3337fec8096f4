; A divergent loop runs until its last lane has left, and each lane keeps its last value.
; FLAGS: --run=vectorization --lanes=8

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @loop:
; CHECK: [[ACTIVE:%.*]] = phi <8 x i1>
; CHECK: select <8 x i1> [[ACTIVE]], <8 x i1> %more, <8 x i1> zeroinitializer
; CHECK: [[KEPT:%.*]] = select <8 x i1> [[ACTIVE]], <8 x float> %square,
; CHECK: [[ANY:%.*]] = icmp ne i8 {{.*}}, 0
; CHECK-NEXT: br i1 [[ANY]], label %loop,
; CHECK: store <8 x float> [[KEPT]]
define void @loop(ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %first = load float, ptr addrspace(1) %own
  br label %loop
loop:
  %x = phi float [ %first, %entry ], [ %square, %loop ]
  %square = fmul float %x, %x
  %more = fcmp olt float %square, 100.0
  br i1 %more, label %loop, label %end
end:
  store float %square, ptr addrspace(1) %own
  ret void
}
