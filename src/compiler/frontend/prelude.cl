// Follows Clang's base header at the start of every program, and declares what Clang does not.

#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ < CL_VERSION_1_2
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char*, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif

// Clang's has the same bits, but is no constant expression.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")

// Clang cannot convert a number to a handle. lowering/link_builtins.cpp defines these casts.
#ifdef __opencl_c_pipes
reserve_id_t __attribute__((overloadable, const)) __heddle_cast_to_reservation(ulong);
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID __heddle_cast_to_reservation(ULONG_MAX)
#endif

#ifdef __opencl_c_device_enqueue
clk_event_t __attribute__((overloadable, const)) __heddle_cast_to_event(ulong);
queue_t __attribute__((overloadable, const)) __heddle_cast_to_queue(ulong);
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#define CLK_NULL_EVENT __heddle_cast_to_event(ULONG_MAX)
#define CLK_NULL_QUEUE __heddle_cast_to_queue(0)
#endif
