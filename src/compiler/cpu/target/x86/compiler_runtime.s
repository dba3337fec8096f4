# Embeds compiler-rt's archive of the functions that LLVM calls where a processor has no instruction.
  .section .rodata
  .globl heddleRuntimeBegin, heddleRuntimeEnd
  .hidden heddleRuntimeBegin, heddleRuntimeEnd
heddleRuntimeBegin:
  .incbin "libclang_rt.builtins-x86_64.a"
heddleRuntimeEnd:
  .section .note.GNU-stack, "", @progbits
