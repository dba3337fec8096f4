; In memory that other work-items can write, only the named components of a vector are accessed.
; FLAGS: --run=component-accesses

; CHECK-LABEL: @assignment(
; CHECK-NEXT: [[Z:%.*]] = getelementptr inbounds float, ptr addrspace(1) %vector, i64 2
; CHECK-NEXT: store float %z, ptr addrspace(1) [[Z]], align 8
; CHECK-NEXT: ret void
define void @assignment(ptr addrspace(1) %vector, float %z) {
  %old = load <4 x float>, ptr addrspace(1) %vector
  %new = insertelement <4 x float> %old, float %z, i64 2
  store <4 x float> %new, ptr addrspace(1) %vector
  ret void
}

; CHECK-LABEL: @subscript(
; CHECK-NEXT: [[INDEX:%.*]] = and i64 %index, 3
; CHECK-NEXT: [[FROM:%.*]] = getelementptr inbounds float, ptr addrspace(3) %vector, i64 [[INDEX]]
; CHECK-NEXT: load float, ptr addrspace(3) [[FROM]]
define float @subscript(ptr addrspace(3) %vector, i64 %index) {
  %all = load <4 x float>, ptr addrspace(3) %vector
  %one = extractelement <4 x float> %all, i64 %index
  ret float %one
}

; CHECK-LABEL: @swizzle(
; CHECK-COUNT-2: load float
; CHECK-NOT: load
define <2 x float> @swizzle(ptr addrspace(1) %vector) {
  %all = load <4 x float>, ptr addrspace(1) %vector
  %xz = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 0, i32 2>
  ret <2 x float> %xz
}

; The last store must also undo the one before it.
; CHECK-LABEL: @store_between(
; CHECK: store <4 x float> %new
define void @store_between(ptr addrspace(1) %vector, float %z) {
  %old = load <4 x float>, ptr addrspace(1) %vector
  store float 0.0, ptr addrspace(1) %vector
  %new = insertelement <4 x float> %old, float %z, i64 2
  store <4 x float> %new, ptr addrspace(1) %vector
  ret void
}

; CHECK-LABEL: @private(
; CHECK: store <4 x float> %new
define void @private(ptr %vector, float %z) {
  %old = load <4 x float>, ptr %vector
  %new = insertelement <4 x float> %old, float %z, i64 2
  store <4 x float> %new, ptr %vector
  ret void
}
