; In a launch that outgrows the caches, the stores to a write-only buffer become non-temporal.
; FLAGS: --run=streaming-stores --global=100000000

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @write_only: streaming-stores (1)
; CHECK: store i32 1, {{.*}} !nontemporal
define void @write_only(ptr addrspace(1) noalias %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @read_too: none
define void @read_too(ptr addrspace(1) noalias %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  load i32, ptr addrspace(1) %to
  ret void
}

; Another argument may read the buffer.
; CHECK-LABEL: @aliased: none
define void @aliased(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  load i32, ptr addrspace(1) %in
  ret void
}

; The flag could become visible before the data.
; CHECK-LABEL: @published: none
define void @published(ptr addrspace(1) noalias %out, ptr addrspace(1) %flag) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  store atomic i32 1, ptr addrspace(1) %flag release, align 4
  ret void
}

; CHECK-LABEL: @published_by_volatile: none
define void @published_by_volatile(ptr addrspace(1) noalias %out, ptr addrspace(1) %flag) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  store volatile i32 1, ptr addrspace(1) %flag
  ret void
}
