/* Embeds the library's bitcode in the compiler. */
  .section .rodata
  .globl heddleBuiltinsBegin, heddleBuiltinsEnd
  .hidden heddleBuiltinsBegin, heddleBuiltinsEnd
  .balign 8
heddleBuiltinsBegin:
  .incbin "builtins.a"
heddleBuiltinsEnd:
  .section .note.GNU-stack, "", @progbits
