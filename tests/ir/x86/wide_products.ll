; The high half of an unsigned 64-bit vector product is built from four 32-bit products.
; FLAGS: --run=wide-products

; CHECK-LABEL: @high_half: wide-products (1)
; CHECK-COUNT-4: mul <2 x i64>
; CHECK: [[HIGH:%.*]] = zext <2 x i64>
; CHECK-NEXT: ret <2 x i128> [[HIGH]]
define <2 x i128> @high_half(<2 x i64> %a, <2 x i64> %b) {
  %x = zext <2 x i64> %a to <2 x i128>
  %y = zext <2 x i64> %b to <2 x i128>
  %product = mul <2 x i128> %x, %y
  %high = lshr <2 x i128> %product, splat (i128 64)
  ret <2 x i128> %high
}

; CHECK-LABEL: @signed_factor: none
define <2 x i128> @signed_factor(<2 x i64> %a, <2 x i64> %b) {
  %x = zext <2 x i64> %a to <2 x i128>
  %y = sext <2 x i64> %b to <2 x i128>
  %product = mul <2 x i128> %x, %y
  %high = lshr <2 x i128> %product, splat (i128 64)
  ret <2 x i128> %high
}

; CHECK-LABEL: @keeps_a_low_bit: none
define <2 x i128> @keeps_a_low_bit(<2 x i64> %a, <2 x i64> %b) {
  %x = zext <2 x i64> %a to <2 x i128>
  %y = zext <2 x i64> %b to <2 x i128>
  %product = mul <2 x i128> %x, %y
  %high = lshr <2 x i128> %product, splat (i128 63)
  ret <2 x i128> %high
}
