; A tree of bitwise operations on up to three 512-bit vectors becomes one instruction.
; FLAGS: --run=ternary-logic

; CHECK-LABEL: @majority: ternary-logic (1)
; CHECK-NOT: {{and|xor}} <
; CHECK: [[FUSED:%.*]] = call <16 x i32> @llvm.x86.avx512.pternlog.d.512({{.*}}, i32 232)
; CHECK-NEXT: ret <16 x i32> [[FUSED]]
define <16 x i32> @majority(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c) {
  %ab = and <16 x i32> %a, %b
  %ac = and <16 x i32> %a, %c
  %bc = and <16 x i32> %b, %c
  %two = xor <16 x i32> %ab, %ac
  %all = xor <16 x i32> %two, %bc
  ret <16 x i32> %all
}

; The table is that of `a ? b : c` for the operands in this order.
; CHECK-LABEL: @choice: ternary-logic (1)
; CHECK: pternlog.q.512(<8 x i64> %c, <8 x i64> %a, <8 x i64> %b, i32 184)
define <8 x i64> @choice(<8 x i64> %a, <8 x i64> %b, <8 x i64> %c) {
  %not = xor <8 x i64> %a, splat (i64 -1)
  %then = and <8 x i64> %a, %b
  %else = and <8 x i64> %not, %c
  %either = or <8 x i64> %then, %else
  ret <8 x i64> %either
}

; CHECK-LABEL: @four_inputs: none
define <16 x i32> @four_inputs(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, <16 x i32> %d) {
  %ab = and <16 x i32> %a, %b
  %cd = and <16 x i32> %c, %d
  %all = xor <16 x i32> %ab, %cd
  ret <16 x i32> %all
}
