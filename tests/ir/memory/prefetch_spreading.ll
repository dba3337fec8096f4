; A long burst of prefetches is spread over the first half of the work that follows it.
; FLAGS: --run=prefetch-spreading

; CHECK-LABEL: @long_burst: prefetch-spreading (1)
; CHECK-COUNT-4: @llvm.prefetch
; CHECK-NEXT: %a =
; CHECK-COUNT-4: @llvm.prefetch
; CHECK-NEXT: %b =
define float @long_burst(ptr %p, float %x) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  %a = fmul float %x, %x
  %b = fmul float %a, %a
  %c = fmul float %b, %b
  ret float %c
}

; CHECK-LABEL: @short_burst: none
define float @short_burst(ptr %p, float %x) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  %a = fmul float %x, %x
  %b = fmul float %a, %a
  %c = fmul float %b, %b
  ret float %c
}
