// Follows Clang's base header at the start of every program, and declares what Clang does not.

#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ < CL_VERSION_1_2
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char* format, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
