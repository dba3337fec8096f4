; The shape of an address decides between a scalar load, a vector load, shuffled loads and a gather.
; FLAGS: --run=vectorization

declare i64 @__heddle_global_id(i32)

; CHECK-LABEL: @uniform:
; CHECK: load float, ptr addrspace(1) %in
; CHECK-NOT: load
; CHECK: store <16 x float>
define void @uniform(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %value = load float, ptr addrspace(1) %in
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @dense:
; CHECK: [[VALUE:%.*]] = load <16 x float>
; CHECK: store <16 x float> [[VALUE]]
define void @dense(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr float, ptr addrspace(1) %in, i64 %id
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}

; Nothing is read past the last lane's element, and nothing is written between the lanes' elements.
; CHECK-LABEL: @strided:
; CHECK: load <16 x float>
; CHECK: [[LAST:%.*]] = getelementptr i8, {{.*}}, i64 60
; CHECK-NEXT: load <16 x float>, ptr addrspace(1) [[LAST]]
; CHECK: shufflevector {{.*}} <i32 0, i32 2, i32 4,
; CHECK-COUNT-2: @llvm.masked.store{{.*}} <i1 true, i1 false, i1 true, i1 false,
define void @strided(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr [2 x float], ptr addrspace(1) %in, i64 %id
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr [2 x float], ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @indirect:
; CHECK: [[VALUE:%.*]] = call <16 x float> @llvm.masked.gather
; CHECK: @llvm.masked.scatter{{.*}}(<16 x float> [[VALUE]]
define void @indirect(ptr addrspace(1) %indices, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %indices, i64 %id
  %narrow = load i32, ptr addrspace(1) %own
  %index = sext i32 %narrow to i64
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i64 %index
  store float %value, ptr addrspace(1) %to
  ret void
}

; The lanes are consecutive unless the remainder wraps among them, which is tested at run time.
; CHECK-LABEL: @likely_dense: stride-versioning (1)
; CHECK: br i1 {{.*}}, label %fast, label %slow
; CHECK: load <16 x float>
; CHECK: @llvm.masked.gather
define void @likely_dense(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %period) {
  %id = call i64 @__heddle_global_id(i32 0)
  %index = urem i64 %id, %period
  %from = getelementptr float, ptr addrspace(1) %in, i64 %index
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %value, ptr addrspace(1) %to
  ret void
}

; No vector access is atomic, even by element.
; CHECK-LABEL: @atomic:
; CHECK-NOT: load <
; CHECK: load atomic i32, {{.*}} acquire
; CHECK-NOT: store <
; CHECK: store atomic i32 {{.*}} release
define void @atomic(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @__heddle_global_id(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load atomic i32, ptr addrspace(1) %from acquire, align 4
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store atomic i32 %value, ptr addrspace(1) %to release, align 4
  ret void
}
