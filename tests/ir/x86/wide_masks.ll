; Without mask registers, a mask leaves its block as wide as the data. An undefined one is false.
; FLAGS: --run=wide-masks --isa=avx2

; CHECK-LABEL: @carried: wide-masks
; CHECK: [[LESS:%.*]] = sext <8 x i1> %less to <8 x i32>
; CHECK: [[WIDE:%.*]] = phi <8 x i32> [ [[LESS]], %then ], [ zeroinitializer, %entry ]
; CHECK-NEXT: [[MASK:%.*]] = icmp slt <8 x i32> [[WIDE]], zeroinitializer
; CHECK-NEXT: select <8 x i1> [[MASK]]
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
