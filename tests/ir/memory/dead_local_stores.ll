; A store to a local array is removed if no load can observe it. The unnamed parameters are those
; that every kernel's body has.
; FLAGS: --run=dead-local-stores

; CHECK-LABEL: @one_is_read: dead-local-stores (1)
; CHECK-NOT: store i32 1
; CHECK: store i32 2
define i8 @one_is_read(ptr, ptr, ptr, i64, i64, ptr addrspace(3) %tile) {
  %second = getelementptr i32, ptr addrspace(3) %tile, i64 1
  %last_byte = getelementptr i8, ptr addrspace(3) %tile, i64 7
  store i32 1, ptr addrspace(3) %tile
  store i32 2, ptr addrspace(3) %second
  %value = load i8, ptr addrspace(3) %last_byte
  ret i8 %value
}

; CHECK-LABEL: @any_is_read: none
define i32 @any_is_read(ptr, ptr, ptr, i64, i64, ptr addrspace(3) %tile, i64 %index) {
  %element = getelementptr i32, ptr addrspace(3) %tile, i64 %index
  store i32 1, ptr addrspace(3) %tile
  %value = load i32, ptr addrspace(3) %element
  ret i32 %value
}

; CHECK-LABEL: @escapes: none
define void @escapes(ptr, ptr, ptr, i64, i64, ptr addrspace(3) %tile, ptr %holder) {
  store i32 1, ptr addrspace(3) %tile
  store ptr addrspace(3) %tile, ptr %holder
  ret void
}

; CHECK-LABEL: @volatile: none
define void @volatile(ptr, ptr, ptr, i64, i64, ptr addrspace(3) %tile) {
  store volatile i32 1, ptr addrspace(3) %tile
  ret void
}
