; Records stay in their memory order if all fields meet the same operations.
; FLAGS: --run=vectorization --lanes=4

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @alike: access-grouping (2), packed-records (1)
; CHECK: fmul <4 x float> {{.*}}, <float 3.0{{.*}}, float 5.0{{.*}}, float 3.0{{.*}}, float 5.0
define void @alike(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %first = getelementptr [2 x float], ptr addrspace(1) %data, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  %x = load float, ptr addrspace(1) %first
  %y = load float, ptr addrspace(1) %second
  %new_x = fmul float %x, 3.0
  %new_y = fmul float %y, 5.0
  store float %new_x, ptr addrspace(1) %first
  store float %new_y, ptr addrspace(1) %second
  ret void
}

; CHECK-LABEL: @different: access-grouping (2){{$}}
define void @different(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %first = getelementptr [2 x float], ptr addrspace(1) %data, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  %x = load float, ptr addrspace(1) %first
  %y = load float, ptr addrspace(1) %second
  %new_x = fmul float %x, 3.0
  %new_y = fadd float %y, 5.0
  store float %new_x, ptr addrspace(1) %first
  store float %new_y, ptr addrspace(1) %second
  ret void
}
