; Accesses to the fields of a record become one, unless that would move a member past a fence or
; past an access that may overlap it.
; FLAGS: --run=vectorization --lanes=4

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @loads: access-grouping (1)
; CHECK-COUNT-2: load <4 x float>
; CHECK: store <
; CHECK-NOT: load
define void @loads(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  %first = getelementptr [2 x float], ptr addrspace(1) %in, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  %x = load float, ptr addrspace(1) %first
  store float %x, ptr addrspace(1) %to
  %y = load float, ptr addrspace(1) %second
  %sum = fadd float %x, %y
  store float %sum, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @loads_around_an_aliased_store: none
; CHECK: load <
; CHECK: store <
; CHECK: load <
define void @loads_around_an_aliased_store(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  %first = getelementptr [2 x float], ptr addrspace(1) %in, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  %x = load float, ptr addrspace(1) %first
  store float %x, ptr addrspace(1) %to
  %y = load float, ptr addrspace(1) %second
  %sum = fadd float %x, %y
  store float %sum, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @loads_around_a_fence: none
; CHECK: load <
; CHECK: fence acquire
; CHECK: load <
define void @loads_around_a_fence(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  %first = getelementptr [2 x float], ptr addrspace(1) %in, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  %x = load float, ptr addrspace(1) %first
  fence acquire
  %y = load float, ptr addrspace(1) %second
  %sum = fadd float %x, %y
  store float %sum, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @stores: access-grouping (1)
; CHECK-NOT: {{store[ .]}}
; CHECK: load <
; CHECK-COUNT-2: store <4 x float>
define void @stores(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %id
  %first = getelementptr [2 x float], ptr addrspace(1) %out, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  store float 1.0, ptr addrspace(1) %first
  %y = load float, ptr addrspace(1) %from
  store float %y, ptr addrspace(1) %second
  ret void
}

; CHECK-LABEL: @stores_around_an_aliased_load: none
; CHECK: {{masked.store|masked.scatter}}
; CHECK: load <
; CHECK: {{masked.store|masked.scatter}}
define void @stores_around_an_aliased_load(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %id
  %first = getelementptr [2 x float], ptr addrspace(1) %out, i64 %id
  %second = getelementptr i8, ptr addrspace(1) %first, i64 4
  store float 1.0, ptr addrspace(1) %first
  %y = load float, ptr addrspace(1) %from
  store float %y, ptr addrspace(1) %second
  ret void
}
