; A global load sinks to the local store that is its only use, past no writes but local stores.
; FLAGS: --run=copy-pairing

; CHECK-LABEL: @two_copies: copy-pairing (2)
; CHECK: %a = load volatile
; CHECK-NEXT: store volatile i32 %a
; CHECK-NEXT: %b = load volatile
; CHECK-NEXT: store volatile i32 %b
define void @two_copies(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %tile) {
  %second = getelementptr i32, ptr addrspace(3) %tile, i64 1
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  store i32 %a, ptr addrspace(3) %tile
  store i32 %b, ptr addrspace(3) %second
  ret void
}

; CHECK-LABEL: @store_between: none
define void @store_between(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %tile) {
  %a = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %q
  store i32 %a, ptr addrspace(3) %tile
  ret void
}

; CHECK-LABEL: @other_use: none
define i32 @other_use(ptr addrspace(1) %p, ptr addrspace(3) %tile) {
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(3) %tile
  ret i32 %a
}
