; The shapes of indices, and what divergent control flow does to uniform values.
; FLAGS: --run=shapes --lanes=4 --local=4

declare i64 @__heddle_local_id(i32)

; CHECK-LABEL: @indices:
; CHECK: %scaled = {{.*}}; shared [0 3 6 9]{{$}}
; CHECK: %halved = {{.*}}; shared [0 0 1 1]{{$}}
; CHECK: %widened = {{.*}}; shared [0 1 2 3] mod 2^32
; CHECK: %periodic = {{.*}}; likely [0 1 2 3]
; CHECK: %squared = {{.*}}; varying
; CHECK: %common = {{.*}}; uniform
define void @indices(ptr addrspace(1) %in, i32 %n) {
  %id = call i64 @__heddle_local_id(i32 0)
  %x = trunc i64 %id to i32
  %scaled = mul i32 %x, 3
  %halved = lshr i32 %x, 1
  %moved = add i32 %x, %n
  %widened = zext i32 %moved to i64
  %periodic = urem i32 %moved, %n
  %squared = mul i32 %moved, %moved
  %common = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @divergent_join:
; CHECK: then: divergent
; CHECK: %inner = {{.*}}; uniform
; CHECK: join:{{$}}
; CHECK: %chosen = {{.*}}; varying
define void @divergent_join(i64 %n) {
entry:
  %id = call i64 @__heddle_local_id(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %then, label %join
then:
  %inner = add i64 %n, 1
  br label %join
join:
  %chosen = phi i64 [ %inner, %then ], [ %n, %entry ]
  ret void
}

; All lanes count alike, but each leaves with its own count.
; CHECK-LABEL: @divergent_loop:
; CHECK: loop: divergent
; CHECK: %count = {{.*}}; uniform
; CHECK: %last = {{.*}}; varying
define void @divergent_loop() {
entry:
  %id = call i64 @__heddle_local_id(i32 0)
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %count, 1
  %more = icmp ult i64 %count, %id
  br i1 %more, label %loop, label %end
end:
  %last = phi i64 [ %count, %loop ]
  ret void
}
