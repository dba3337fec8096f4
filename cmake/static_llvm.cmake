# Links `target` with the archives of LLVM and Clang, from which LLD takes what is needed.
function(heddle_link_static_llvm target)
  set(folder ${CMAKE_SYSROOT}${HEDDLE_LLVM_ROOT}/lib)
  file(GLOB archives ${folder}/libLLVM*.a ${folder}/libclang[A-Z]*.a)

  # LLD's library names the Polly plugin and every code generator, for link-time optimization. Heddle
  # never asks for that, and they would double the compiler's size.
  set(unused --defsym=_Z18getPollyPluginInfov=0)
  file(GLOB descriptions RELATIVE ${folder} ${folder}/libLLVM*Desc.a)
  list(TRANSFORM descriptions REPLACE "libLLVM(.*)Desc.a" "\\1" OUTPUT_VARIABLE machines)
  list(REMOVE_ITEM machines AArch64 NVPTX X86)
  foreach(machine IN LISTS machines)
    list(FILTER archives EXCLUDE REGEX "libLLVM${machine}(Asm|CodeGen|Desc|Disassembler|Info)")
    foreach(part IN ITEMS TargetInfo Target TargetMC AsmPrinter AsmParser)
      list(APPEND unused --defsym=LLVMInitialize${machine}${part}=LLVMInitializeX86TargetInfo)
    endforeach()
  endforeach()

  # As LLVM was built. Its code may end up calling this project's copies of its inline functions.
  target_compile_definitions(${target} INTERFACE NDEBUG)

  list(TRANSFORM unused PREPEND LINKER:)
  target_link_libraries(${target} INTERFACE ${archives})
  target_link_options(${target} INTERFACE -no-pie LINKER:--gc-sections ${unused})
endfunction()
