; What OpenCL leaves unspecified gets an ordinary value, where LLVM would give it poison.
; FLAGS: --run=unspecified-values

; CHECK-LABEL: @conversion:
; CHECK: [[FROZEN:%.*]] = freeze i32 %number
; CHECK-NEXT: ret i32 [[FROZEN]]
define i32 @conversion(float %x) {
  %number = fptosi float %x to i32
  ret i32 %number
}

; CHECK-LABEL: @out_of_range:
; CHECK: freeze i32 %shifted
; CHECK: freeze i32 %component
define void @out_of_range(i32 %x, <4 x i32> %vector, i32 %n) {
  %shifted = shl i32 %x, %n
  %component = extractelement <4 x i32> %vector, i32 %n
  ret void
}

; CHECK-LABEL: @in_range:
; CHECK-NOT: freeze
define void @in_range(i32 %x, <4 x i32> %vector, i32 %any) {
  %n = and i32 %any, 3
  %shifted = shl i32 %x, %n
  %component = extractelement <4 x i32> %vector, i32 %n
  ret void
}

; CHECK-LABEL: @never_set:
; CHECK: store i32 0, ptr %variable
; CHECK: add i32 %value, 0
define i32 @never_set() {
  %variable = alloca i32
  %value = load i32, ptr %variable
  %sum = add i32 %value, poison
  ret i32 %sum
}

; CHECK-LABEL: @fourth_component:
; CHECK: <i32 0, i32 1, i32 2, i32 0>
define <4 x float> @fourth_component(<3 x float> %x) {
  %wide = shufflevector <3 x float> %x, <3 x float> poison,
                        <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  ret <4 x float> %wide
}
