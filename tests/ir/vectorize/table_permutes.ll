; A lookup in a table that fits a few registers is a permute, and in a larger one a gather.
; FLAGS: --run=vectorization

@small = addrspace(2) constant [32 x i32] zeroinitializer
@large = addrspace(2) constant [1000 x i32] zeroinitializer

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @small_table: table-permutes (1)
; CHECK-NOT: gather
; CHECK: @llvm.x86.avx512.vpermi2var.d.512
; CHECK-NOT: gather
define void @small_table(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %index = load i64, ptr addrspace(1) %own
  %from = getelementptr inbounds i32, ptr addrspace(2) @small, i64 %index
  %value = load i32, ptr addrspace(2) %from
  store i32 %value, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: @large_table: none
; CHECK: @llvm.masked.gather
define void @large_table(ptr addrspace(1) %data) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %index = load i64, ptr addrspace(1) %own
  %from = getelementptr inbounds i32, ptr addrspace(2) @large, i64 %index
  %value = load i32, ptr addrspace(2) %from
  store i32 %value, ptr addrspace(1) %own
  ret void
}
