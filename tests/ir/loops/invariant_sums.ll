; The invariant terms of a vector sum are added before the loop, and no-wrap flags are dropped.
; FLAGS: --run=invariant-sums

; CHECK-LABEL: @two_invariants: invariant-sums (1)
; CHECK: [[BOTH:%.*]] = add <4 x i32> %a, %b
; CHECK: loop:
; CHECK: %partial = add <4 x i32> %x, [[BOTH]]
; CHECK-NEXT: store <4 x i32> %partial
define void @two_invariants(ptr %data, <4 x i32> %a, <4 x i32> %b, i1 %more) {
entry:
  br label %loop
loop:
  %x = load <4 x i32>, ptr %data
  %partial = add nsw <4 x i32> %x, %a
  %sum = add nsw <4 x i32> %partial, %b
  store <4 x i32> %sum, ptr %data
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @partial_sum_is_used: none
define <4 x i32> @partial_sum_is_used(ptr %data, <4 x i32> %a, <4 x i32> %b, i1 %more) {
entry:
  br label %loop
loop:
  %x = load <4 x i32>, ptr %data
  %partial = add nsw <4 x i32> %x, %a
  %sum = add nsw <4 x i32> %partial, %b
  store <4 x i32> %sum, ptr %data
  br i1 %more, label %loop, label %end
end:
  ret <4 x i32> %partial
}

; CHECK-LABEL: @floats: none
define void @floats(ptr %data, <4 x float> %a, <4 x float> %b, i1 %more) {
entry:
  br label %loop
loop:
  %x = load <4 x float>, ptr %data
  %partial = fadd <4 x float> %x, %a
  %sum = fadd <4 x float> %partial, %b
  store <4 x float> %sum, ptr %data
  br i1 %more, label %loop, label %end
end:
  ret void
}
