; Atomic updates of local memory become plain loads and stores. Other threads may see other memory.
; FLAGS: --run=local-atomics

; CHECK-LABEL: @local: local-atomics (2)
; CHECK: [[OLD:%.*]] = load i32, ptr addrspace(3) %count
; CHECK-NEXT: [[NEW:%.*]] = add i32 [[OLD]], 1
; CHECK-NEXT: store i32 [[NEW]], ptr addrspace(3) %count
; CHECK-NOT: cmpxchg
; CHECK: ret i32 [[OLD]]
define i32 @local(ptr addrspace(3) %count) {
  %old = atomicrmw add ptr addrspace(3) %count, i32 1 seq_cst
  cmpxchg ptr addrspace(3) %count, i32 0, i32 1 seq_cst seq_cst
  ret i32 %old
}

; CHECK-LABEL: @global_and_generic: none
; CHECK-COUNT-2: atomicrmw
define void @global_and_generic(ptr addrspace(1) %global, ptr addrspace(4) %generic) {
  atomicrmw add ptr addrspace(1) %global, i32 1 seq_cst
  atomicrmw add ptr addrspace(4) %generic, i32 1 seq_cst
  ret void
}
