; An output that fits the caches stays in them.
; FLAGS: --run=streaming-stores --global=4096

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @write_only: none
define void @write_only(ptr addrspace(1) noalias %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 1, ptr addrspace(1) %to
  ret void
}
