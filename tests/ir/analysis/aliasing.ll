; Two pointers are apart if their memories differ, or if they derive from two objects of which one
; is reached by no other pointer.
; FLAGS: --run=aliasing

; One buffer may be passed for several arguments, constant ones too.
; CHECK-LABEL: @buffers:
; CHECK-NEXT: %in and %out: may alias
; CHECK-NEXT: %constant and %out: may alias
; CHECK-NEXT: %restrict and %out: no alias
; CHECK-NEXT: %local and %out: no alias
; CHECK-NEXT: %later and %out: may alias
define void @buffers(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(2) %constant,
                     ptr addrspace(1) noalias %restrict, ptr addrspace(3) %local) {
  %later = getelementptr i32, ptr addrspace(1) %out, i64 1000
  load i32, ptr addrspace(1) %in
  load i32, ptr addrspace(2) %constant
  load i32, ptr addrspace(1) %restrict
  load i32, ptr addrspace(3) %local
  load i32, ptr addrspace(1) %later
  store i32 0, ptr addrspace(1) %out
  ret void
}

; A pointer of unknown origin may derive from a `restrict` buffer.
; CHECK-LABEL: @unknown_origin:
; CHECK-NEXT: %table and %out: no alias
; CHECK-NEXT: %loaded and %out: may alias
; CHECK-NEXT: %either and %out: may alias
define void @unknown_origin(ptr addrspace(1) noalias %out, ptr addrspace(1) %table, i1 %which) {
  %loaded = load ptr addrspace(1), ptr addrspace(1) %table
  %either = select i1 %which, ptr addrspace(1) %table, ptr addrspace(1) %out
  load i32, ptr addrspace(1) %loaded
  load i32, ptr addrspace(1) %either
  store i32 0, ptr addrspace(1) %out
  ret void
}

; The fence keeps LLVM from being told that local arrays are apart, but they still are.
; CHECK-LABEL: @generic:
; CHECK-NEXT: %to_first and %first: may alias
; CHECK-NEXT: %to_second and %first: no alias
; CHECK-NEXT: %to_anywhere and %first: may alias
define void @generic(ptr addrspace(3) %first, ptr addrspace(3) %second, i64 %address) {
  %to_first = addrspacecast ptr addrspace(3) %first to ptr addrspace(4)
  %to_second = addrspacecast ptr addrspace(3) %second to ptr addrspace(4)
  %to_anywhere = inttoptr i64 %address to ptr addrspace(4)
  load i32, ptr addrspace(4) %to_first
  load i32, ptr addrspace(4) %to_second
  load i32, ptr addrspace(4) %to_anywhere
  fence seq_cst
  store i32 0, ptr addrspace(3) %first
  ret void
}
