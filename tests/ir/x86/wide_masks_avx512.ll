; With mask registers, masks stay as they are.
; FLAGS: --run=wide-masks --isa=avx512

; CHECK-LABEL: @carried: none
; CHECK: phi <8 x i1>
define <8 x i32> @carried(<8 x i32> %a, <8 x i32> %b, i1 %which) {
entry:
  %less = icmp slt <8 x i32> %a, %b
  br i1 %which, label %then, label %join
then:
  br label %join
join:
  %mask = phi <8 x i1> [ %less, %then ], [ poison, %entry ]
  %result = select <8 x i1> %mask, <8 x i32> %a, <8 x i32> %b
  ret <8 x i32> %result
}
