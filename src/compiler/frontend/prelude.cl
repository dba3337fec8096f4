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

// Clang crashes on a pipe in parentheses, as a macro may pass it. This strips three pairs. In C++
// the names may be those of methods.
#ifndef __cplusplus
#define __heddle_open(p) __heddle_open p
#define __heddle_no__heddle_open
#define __heddle_join(p) __heddle_no##p
#define __heddle_drop(p) __heddle_join(p)
#define __heddle_strip(p) __heddle_drop(__heddle_open p)
#define __heddle_bare(p) __heddle_strip(__heddle_strip(__heddle_strip(p)))
#define read_pipe(p, ...) read_pipe(__heddle_bare(p), __VA_ARGS__)
#define write_pipe(p, ...) write_pipe(__heddle_bare(p), __VA_ARGS__)
#define reserve_read_pipe(p, x) reserve_read_pipe(__heddle_bare(p), x)
#define reserve_write_pipe(p, x) reserve_write_pipe(__heddle_bare(p), x)
#define commit_read_pipe(p, x) commit_read_pipe(__heddle_bare(p), x)
#define commit_write_pipe(p, x) commit_write_pipe(__heddle_bare(p), x)
#define work_group_reserve_read_pipe(p, x) work_group_reserve_read_pipe(__heddle_bare(p), x)
#define work_group_reserve_write_pipe(p, x) work_group_reserve_write_pipe(__heddle_bare(p), x)
#define work_group_commit_read_pipe(p, x) work_group_commit_read_pipe(__heddle_bare(p), x)
#define work_group_commit_write_pipe(p, x) work_group_commit_write_pipe(__heddle_bare(p), x)
#define sub_group_reserve_read_pipe(p, x) sub_group_reserve_read_pipe(__heddle_bare(p), x)
#define sub_group_reserve_write_pipe(p, x) sub_group_reserve_write_pipe(__heddle_bare(p), x)
#define sub_group_commit_read_pipe(p, x) sub_group_commit_read_pipe(__heddle_bare(p), x)
#define sub_group_commit_write_pipe(p, x) sub_group_commit_write_pipe(__heddle_bare(p), x)
#endif
#endif

#ifdef __opencl_c_device_enqueue
clk_event_t __attribute__((overloadable, const)) __heddle_cast_to_event(ulong);
queue_t __attribute__((overloadable, const)) __heddle_cast_to_queue(ulong);
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#define CLK_NULL_EVENT __heddle_cast_to_event(ULONG_MAX)
#define CLK_NULL_QUEUE __heddle_cast_to_queue(0)
#endif
