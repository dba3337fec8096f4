; Guards, clamps and divisions of an id become assumptions, but only where the packet can still
; start again: before any lane may have stored outside its private memory.
; FLAGS: --run=boundary-versioning

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @guard: boundary-versioning (1)
; CHECK: [[ALL:%.*]] = call i1 @__heddle_agree.1(i1 %inside)
; CHECK-NEXT: br i1 [[ALL]]
define void @guard(ptr addrspace(1) %out, i64 %width) {
entry:
  %scratch = alloca i32
  %id = call i64 @__heddle_global_id(i32 0)
  store i32 1, ptr %scratch
  %inside = icmp slt i64 %id, %width
  br i1 %inside, label %then, label %end
then:
  store i64 %id, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: @clamp: boundary-versioning (1)
; CHECK: [[HOLDS:%.*]] = icmp sle i64 %next, %last
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i1 [[HOLDS]]
; CHECK-NEXT: call void @__heddle_expect.1(i1 [[FROZEN]])
; CHECK-NEXT: store i64 %next
define void @clamp(ptr addrspace(1) %out, i64 %last) {
  %id = call i64 @__heddle_global_id(i32 0)
  %next = add i64 %id, 1
  %index = call i64 @llvm.smin.i64(i64 %next, i64 %last)
  store i64 %index, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @row: boundary-versioning (1)
; CHECK: [[FIRST:%.*]] = call i64 @__heddle_first.64
; CHECK-NEXT: [[ROW:%.*]] = udiv i64 [[FIRST]], %width
; CHECK: call void @__heddle_expect.1
; CHECK-NEXT: store i64 [[ROW]]
define void @row(ptr addrspace(1) %out, i64 %width) {
  %id = call i64 @__heddle_global_id(i32 0)
  %row = udiv i64 %id, %width
  store i64 %row, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @after_a_store: none
; CHECK: br i1 %inside
define void @after_a_store(ptr addrspace(1) %out, i64 %width) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  store i64 0, ptr addrspace(1) %out
  %inside = icmp slt i64 %id, %width
  br i1 %inside, label %then, label %end
then:
  store i64 %id, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; The other side of a divergent branch may run first.
; CHECK-LABEL: @beside_a_store: none
; CHECK: @llvm.smin
define void @beside_a_store(ptr addrspace(1) %data, i64 %last) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %value = load i64, ptr addrspace(1) %own
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %then, label %else
then:
  store i64 1, ptr addrspace(1) %own
  ret void
else:
  %index = call i64 @llvm.smin.i64(i64 %id, i64 %last)
  store i64 %index, ptr addrspace(1) %own
  ret void
}

; The previous iteration has stored.
; CHECK-LABEL: @before_a_store_in_a_loop: none
; CHECK: @llvm.smin
define void @before_a_store_in_a_loop(ptr addrspace(1) %out, i64 %count) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = call i64 @llvm.smin.i64(i64 %id, i64 %i)
  store i64 %index, ptr addrspace(1) %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}
