; The side of a divergent branch runs under a mask, and is skipped if no lane takes it.
; FLAGS: --run=vectorization --lanes=8

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @branch:
; CHECK: [[BITS:%.*]] = bitcast <8 x i1> %positive to i8
; CHECK-NEXT: [[ANY:%.*]] = icmp ne i8 [[BITS]], 0
; CHECK-NEXT: br i1 [[ANY]], label %then,
; CHECK: [[LOADED:%.*]] = call <8 x float> @llvm.masked.load{{.*}}, <8 x i1> %positive,
; CHECK-NEXT: select <8 x i1> %positive, <8 x float> [[LOADED]],
; CHECK: [[RESULT:%.*]] = phi <8 x float>
; CHECK: store <8 x float> [[RESULT]]
define void @branch(ptr addrspace(1) %data, ptr addrspace(1) %other) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %value = load float, ptr addrspace(1) %own
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %then, label %join
then:
  %from = getelementptr float, ptr addrspace(1) %other, i64 %id
  %loaded = load float, ptr addrspace(1) %from
  br label %join
join:
  %result = phi float [ %loaded, %then ], [ %value, %entry ]
  store float %result, ptr addrspace(1) %own
  ret void
}

; All lanes derive their address from the first, which may be inactive. So it must not be poison.
; CHECK-LABEL: @first_lane_may_wrap:
; CHECK: %before = sub i64
; CHECK: %to = getelementptr i32,
; CHECK: @llvm.masked.store
define void @first_lane_may_wrap(ptr addrspace(1) %out) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %before = sub nuw i64 %id, 1
  %inside = icmp ne i64 %id, 0
  br i1 %inside, label %then, label %end
then:
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %before
  store i32 1, ptr addrspace(1) %to
  br label %end
end:
  ret void
}
