// Embeds compiler-rt's archive of the functions that LLVM calls where a processor has no instruction.
// A compiler that runs elsewhere only shows x86 code, and needs none.
  .section .rodata
  .globl heddleRuntimeBegin, heddleRuntimeEnd
  .hidden heddleRuntimeBegin, heddleRuntimeEnd
heddleRuntimeBegin:
#ifdef __x86_64__
  .incbin "libclang_rt.builtins-x86_64.a"
#endif
heddleRuntimeEnd:
  .section .note.GNU-stack, "", @progbits
