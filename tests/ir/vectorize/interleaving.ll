; An interleaved packet runs each instruction for all of its vectors before the next.
; FLAGS: --run=vectorization --lanes=8 --interleave=2

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @copy:
; CHECK: [[FIRST:%.*]] = load <8 x float>
; CHECK: [[SECOND:%.*]] = load <8 x float>
; CHECK: store <8 x float> [[FIRST]]
; CHECK: store <8 x float> [[SECOND]]
define void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %id
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}
