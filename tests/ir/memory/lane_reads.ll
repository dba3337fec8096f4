; Lanes are loaded from a copy of their vector in a loop over them, and where many are the addresses
; of stores.
; FLAGS: --run=lane-reads

; The copy is stored once, in halves, and the index cannot leave it.
; CHECK-LABEL: @loop_over_lanes: lane-reads (1)
; CHECK: [[COPY:%.*]] = alloca <16 x i32>
; CHECK-COUNT-2: store volatile <8 x i32>
; CHECK: loop:
; CHECK: [[INDEX:%.*]] = urem i64 %i, 16
; CHECK-NEXT: [[LANE:%.*]] = getelementptr i32, ptr [[COPY]], i64 [[INDEX]]
; CHECK-NEXT: load i32, ptr [[LANE]]
define void @loop_over_lanes(<16 x i32> %vector, ptr %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %lane = extractelement <16 x i32> %vector, i64 %i
  store i32 %lane, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A mask is packed in memory, unlike an array.
; CHECK-LABEL: @mask: none
define void @mask(<16 x i1> %vector, ptr %out, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %lane = extractelement <16 x i1> %vector, i64 %i
  store i1 %lane, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @store_addresses: lane-reads (1)
; CHECK-NOT: extractelement
; CHECK-COUNT-8: load ptr
; CHECK-NOT: extractelement
define void @store_addresses(<8 x ptr> %addresses) {
  %to0 = extractelement <8 x ptr> %addresses, i64 0
  store i32 0, ptr %to0
  %to1 = extractelement <8 x ptr> %addresses, i64 1
  store i32 0, ptr %to1
  %to2 = extractelement <8 x ptr> %addresses, i64 2
  store i32 0, ptr %to2
  %to3 = extractelement <8 x ptr> %addresses, i64 3
  store i32 0, ptr %to3
  %to4 = extractelement <8 x ptr> %addresses, i64 4
  store i32 0, ptr %to4
  %to5 = extractelement <8 x ptr> %addresses, i64 5
  store i32 0, ptr %to5
  %to6 = extractelement <8 x ptr> %addresses, i64 6
  store i32 0, ptr %to6
  %to7 = extractelement <8 x ptr> %addresses, i64 7
  store i32 0, ptr %to7
  ret void
}

; CHECK-LABEL: @one_store_address: none
define void @one_store_address(<8 x ptr> %addresses) {
  %to = extractelement <8 x ptr> %addresses, i64 3
  store i32 0, ptr %to
  ret void
}
