; A divisor that could trap becomes 1. A constant that cannot is left alone.
; FLAGS: --run=division-guards

; CHECK-LABEL: @unsigned:
; CHECK: [[B:%.*]] = freeze i32 %b
; CHECK-NEXT: [[SAFE:%.*]] = call i32 @llvm.umax.i32(i32 [[B]], i32 1)
; CHECK-NEXT: udiv i32 %a, [[SAFE]]
define i32 @unsigned(i32 %a, i32 %b) {
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}

; CHECK-LABEL: @signed:
; CHECK: [[B:%.*]] = freeze i32 %b
; CHECK-NEXT: [[MINUS_ONE:%.*]] = icmp eq i32 [[B]], -1
; CHECK-NEXT: [[ZERO:%.*]] = icmp eq i32 [[B]], 0
; CHECK-NEXT: [[TRAPS:%.*]] = or i1 [[ZERO]], [[MINUS_ONE]]
; CHECK-NEXT: [[SAFE:%.*]] = select i1 [[TRAPS]], i32 1, i32 [[B]]
; CHECK-NEXT: [[NEGATED:%.*]] = sub i32 0, %a
; CHECK-NEXT: [[A:%.*]] = select i1 [[MINUS_ONE]], i32 [[NEGATED]], i32 %a
; CHECK-NEXT: sdiv i32 [[A]], [[SAFE]]
define i32 @signed(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  ret i32 %quotient
}

; CHECK-LABEL: @constants:
; CHECK: %by_seven = srem i32 %a, 7
; CHECK: %by_zero = srem i32 %a, %
; CHECK: %by_minus_one = srem i32 %a, %
; CHECK: %by_one_zero = urem <2 x i32> %pair, %
define void @constants(i32 %a, <2 x i32> %pair) {
  %by_seven = srem i32 %a, 7
  %by_zero = srem i32 %a, 0
  %by_minus_one = srem i32 %a, -1
  %by_one_zero = urem <2 x i32> %pair, <i32 7, i32 0>
  ret void
}
