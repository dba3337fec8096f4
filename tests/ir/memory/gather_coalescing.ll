; A lane that reads through a string of its own fetches 16 bytes at once, if nothing in the loop can
; change them.
; FLAGS: --run=gather-coalescing

declare i64 @__heddle_global_id(i32)

; The byte load remains for a fetch that would cross into the next page.
; CHECK-LABEL: @string: gather-coalescing (1)
; CHECK: icmp ugt i32 {{.*}}, 4080
; CHECK-COUNT-4: load i32
; CHECK: br i1 {{.*}} !prof
; CHECK: load i8, ptr addrspace(1) %from
define void @string(ptr addrspace(1) noalias %text, ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %start = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  store i8 %letter, ptr addrspace(1) %own
  %next = add i64 %i, 1
  %more = icmp ne i8 %letter, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @aliased: none
define void @aliased(ptr addrspace(1) %text, ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %start = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  store i8 %letter, ptr addrspace(1) %own
  %next = add i64 %i, 1
  %more = icmp ne i8 %letter, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @synchronizes: none
define void @synchronizes(ptr addrspace(1) noalias %text, ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %start = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  fence acquire
  %next = add i64 %i, 1
  %more = icmp ne i8 %letter, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @skips_bytes: none
define void @skips_bytes(ptr addrspace(1) noalias %text, ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %start = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  store i8 %letter, ptr addrspace(1) %own
  %next = add i64 %i, 2
  %more = icmp ne i8 %letter, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The load does not run in every iteration.
; CHECK-LABEL: @conditional: none
define void @conditional(ptr addrspace(1) noalias %text, ptr addrspace(1) %data) {
entry:
  %id = call i64 @__heddle_global_id(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %data, i64 %id
  %start = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %latch ]
  %odd = trunc i64 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %from = getelementptr i8, ptr addrspace(1) %text, i64 %i
  %letter = load i8, ptr addrspace(1) %from
  store i8 %letter, ptr addrspace(1) %own
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %end
end:
  ret void
}
