; The copies of a private array are interleaved by slot, unless a pointer into the array escapes or
; may point to another object.
; FLAGS: --run=private-interleaving

; CHECK-LABEL: @array: private-interleaving (1)
; CHECK-NOT: alloca
; CHECK: mul i64 {{.*}}, 4{{$}}
; CHECK: mul i64 {{.*}}, 16{{$}}
define void @array(i64 %index) {
  %array = alloca [100 x i32]
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 1, ptr %element
  ret void
}

; CHECK-LABEL: @escapes: none
; CHECK-NOT: alloca
; CHECK: mul i64 {{.*}}, 400{{$}}
define void @escapes(i64 %index, ptr addrspace(1) %out) {
  %array = alloca [100 x i32]
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 1, ptr %element
  store ptr %element, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @either_array: none
define void @either_array(i64 %index, i1 %which) {
  %first = alloca [100 x i32]
  %second = alloca [100 x i32]
  %array = select i1 %which, ptr %first, ptr %second
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 1, ptr %element
  ret void
}
