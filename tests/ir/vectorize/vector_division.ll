; Vectors of integers are divided as doubles. A constant divisor is left for LLVM, which multiplies.
; FLAGS: --run=vectorization --lanes=8

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @variable: vector-division (1)
; CHECK-NOT: sdiv
; CHECK: fdiv <8 x double>
; CHECK-NOT: sdiv
define void @variable(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %value = load i32, ptr addrspace(1) %own
  %quotient = sdiv i32 1000, %value
  store i32 %quotient, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: @constant:
; CHECK: sdiv <8 x i32>
define void @constant(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %value = load i32, ptr addrspace(1) %own
  %quotient = sdiv i32 %value, 1000
  store i32 %quotient, ptr addrspace(1) %own
  ret void
}
