; A gather's index is narrowed if sign extension restores it, and a count of true lanes becomes a
; masked addition.
; FLAGS: --run=machine-forms

; CHECK-LABEL: @not_negative: machine-forms (1)
; CHECK: getelementptr float, ptr %base, <16 x i32> %index
define <16 x ptr> @not_negative(ptr %base, <16 x i32> %index) {
  %wide = zext nneg <16 x i32> %index to <16 x i64>
  %addresses = getelementptr float, ptr %base, <16 x i64> %wide
  ret <16 x ptr> %addresses
}

; CHECK-LABEL: @unsigned: none
define <16 x ptr> @unsigned(ptr %base, <16 x i32> %index) {
  %wide = zext <16 x i32> %index to <16 x i64>
  %addresses = getelementptr float, ptr %base, <16 x i64> %wide
  ret <16 x ptr> %addresses
}

; CHECK-LABEL: @count: machine-forms (1)
; CHECK: [[MORE:%.*]] = add <16 x i32> %count, splat (i32 1)
; CHECK-NEXT: select <16 x i1> %mask, <16 x i32> [[MORE]], <16 x i32> %count
define <16 x i32> @count(<16 x i32> %count, <16 x i1> %mask) {
  %one = zext <16 x i1> %mask to <16 x i32>
  %sum = add <16 x i32> %count, %one
  ret <16 x i32> %sum
}

; CHECK-LABEL: @sum_of_bytes: none
define <16 x i32> @sum_of_bytes(<16 x i32> %count, <16 x i8> %bytes) {
  %term = zext <16 x i8> %bytes to <16 x i32>
  %sum = add <16 x i32> %count, %term
  ret <16 x i32> %sum
}
