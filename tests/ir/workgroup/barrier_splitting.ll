; A barrier ends a region. A value that crosses it is recomputed if that is cheap, kept once if all
; packets agree on it, and otherwise saved in the packet's memory.
; FLAGS: --run=barrier-splitting

declare i64 @__heddle_local_id(i32)
declare void @__heddle_barrier() convergent

; CHECK-LABEL: @crossings:
; CHECK: define internal { i32, float }
; CHECK: [[SAVED:%.*]] = getelementptr inbounds i8, ptr %memory, i64 0
; CHECK-NEXT: store float %value, ptr [[SAVED]]
; CHECK-NEXT: insertvalue {{.*}} float %scale, 1
; CHECK: define internal { i32 }
; CHECK: ret { i32 } { i32 -1 }
; CHECK: getelementptr float, ptr addrspace(1) %data
; CHECK: [[SAVED:%.*]] = getelementptr inbounds i8, ptr %memory, i64 0
; CHECK-NEXT: load float, ptr [[SAVED]]
; CHECK-NOT: {{load|define}}
define void @crossings(ptr addrspace(1) %data, ptr addrspace(1) %scales) {
  %id = call i64 @__heddle_local_id(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i64 %id
  %value = load float, ptr addrspace(1) %own
  %scale = load float, ptr addrspace(1) %scales
  call void @__heddle_barrier()
  %product = fmul float %value, %scale
  store float %product, ptr addrspace(1) %own
  ret void
}

; A second `freeze` could give another value.
; CHECK-LABEL: @frozen:
; CHECK: store i64 %value
; CHECK: define
; CHECK-NOT: freeze
; CHECK: load i64
define void @frozen(ptr addrspace(1) %out, i64 %amount) {
  %id = call i64 @__heddle_local_id(i32 0)
  %shifted = shl i64 %id, %amount
  %value = freeze i64 %shifted
  call void @__heddle_barrier()
  store i64 %value, ptr addrspace(1) %out
  ret void
}
