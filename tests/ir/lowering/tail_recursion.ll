; Tail recursion becomes a loop, also through another function. Other recursion remains.
; FLAGS: --run=tail-recursion

; The division is guarded before LLVM can conclude anything from it.
; CHECK-LABEL: define i32 @gcd(
; CHECK: phi i32
; CHECK: @llvm.umax
; CHECK-NOT: @gcd(
define i32 @gcd(i32 %a, i32 %b) {
entry:
  %done = icmp eq i32 %b, 0
  br i1 %done, label %end, label %again
again:
  %rest = urem i32 %a, %b
  %result = call i32 @gcd(i32 %b, i32 %rest)
  ret i32 %result
end:
  ret i32 %a
}

; CHECK-LABEL: define i32 @factorial(
; CHECK-NOT: @factorial(
define i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %less = sub i32 %n, 1
  %inner = call i32 @factorial(i32 %less)
  %result = mul i32 %n, %inner
  ret i32 %result
end:
  ret i32 1
}

; A sum of floats has to keep its order.
; CHECK-LABEL: define float @float_sum(
; CHECK: call float @float_sum(
define float @float_sum(float %x) {
entry:
  %done = fcmp ole float %x, 0.0
  br i1 %done, label %end, label %again
again:
  %less = fsub float %x, 1.0
  %inner = call float @float_sum(float %less)
  %result = fadd float %x, %inner
  ret float %result
end:
  ret float 0.0
}

; One of the two gets the loop, and the other calls it.
; CHECK-LABEL: define i1 @even(
; CHECK: call i1 @odd(
; CHECK-LABEL: define i1 @odd(
; CHECK: phi i32
; CHECK-NOT: call i1
define i1 @even(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %less = sub i32 %n, 1
  %result = call i1 @odd(i32 %less)
  ret i1 %result
end:
  ret i1 true
}

define i1 @odd(i32 %n) {
  %even = call i1 @even(i32 %n)
  ret i1 %even
}
