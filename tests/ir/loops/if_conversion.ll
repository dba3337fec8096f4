; A short branch on data becomes a select, unless a side could trap or touches memory.
; FLAGS: --run=if-conversion

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @arithmetic: if-conversion (1)
; CHECK-NOT: br i1
; CHECK: select i1 %positive, float %product, float %value
; CHECK-NOT: br i1
; CHECK: ret void
define void @arithmetic(ptr addrspace(1) %data, float %factor) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %value = load float, ptr addrspace(1) %own
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %then, label %join
then:
  %product = fmul float %value, %factor
  br label %join
join:
  %result = phi float [ %product, %then ], [ %value, %entry ]
  store float %result, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: @division: none
; CHECK: br i1 %positive
define void @division(ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %value = load i32, ptr addrspace(1) %own
  %positive = icmp sgt i32 %value, 0
  br i1 %positive, label %then, label %join
then:
  %quotient = sdiv i32 1000, %value
  br label %join
join:
  %result = phi i32 [ %quotient, %then ], [ %value, %entry ]
  store i32 %result, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: @load: none
; CHECK: br i1 %positive
define void @load(ptr addrspace(1) %data, ptr addrspace(1) %other) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %value = load float, ptr addrspace(1) %own
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %then, label %join
then:
  %loaded = load float, ptr addrspace(1) %other
  br label %join
join:
  %result = phi float [ %loaded, %then ], [ %value, %entry ]
  store float %result, ptr addrspace(1) %own
  ret void
}

; A test of the id is left for boundary versioning.
; CHECK-LABEL: @boundary: none
; CHECK: br i1 %inside
define void @boundary(ptr addrspace(1) %data, i64 %width, float %factor) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %value = load float, ptr addrspace(1) %own
  %inside = icmp slt i64 %id, %width
  br i1 %inside, label %then, label %join
then:
  %product = fmul float %value, %factor
  br label %join
join:
  %result = phi float [ %product, %then ], [ %value, %entry ]
  store float %result, ptr addrspace(1) %own
  ret void
}
