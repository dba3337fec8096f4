; The distance in bytes that an address moves from lane to lane, from one iteration to the next, and
; from one row of work-items to the next.
; FLAGS: --run=address-motion --lanes=4

declare i64 @__heddle_local_id(i32)

; CHECK-LABEL: @product:
; CHECK-NEXT: %left: by lane uniform, by iteration 4, by row 400
; CHECK-NEXT: %right: by lane shared [0 4 8 12], by iteration 400, by row 0
; CHECK-NEXT: %indirect: by lane varying, by iteration unknown, by row unknown
define void @product(ptr addrspace(1) %a, ptr addrspace(1) %b) {
entry:
  %x = call i64 @__heddle_local_id(i32 0)
  %y = call i64 @__heddle_local_id(i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %in_row = getelementptr [100 x i32], ptr addrspace(1) %a, i64 %y, i64 %i
  %left = load i32, ptr addrspace(1) %in_row
  %in_column = getelementptr [100 x i32], ptr addrspace(1) %b, i64 %i, i64 %x
  %right = load i32, ptr addrspace(1) %in_column
  %anywhere = getelementptr i32, ptr addrspace(1) %a, i32 %right
  %indirect = load i32, ptr addrspace(1) %anywhere
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}
