// Planted bugs. Each must fail its command and be reported with its kind, its line and its details.
#include <sstream>

#include "check/checked.h"

namespace heddle::test {
namespace {

using testing::HasSubstr;

struct Bug {
  std::string name;
  std::string kind;
  // Each line that ends in `//!` must be in the report.
  std::string body;
  std::string detail;
  std::string helpers;
};

void PrintTo(const Bug& bug, std::ostream* stream) {
  *stream << bug.name;
}

const Bug kBugs[] = {
    {"write_past_end", "out of bounds: write of 4 bytes", "out[i + 1] = i; //!",
     "work-item (63), local id (63) in group (0)\n"
     "  offset 256 of global argument out, which has 256 bytes"},
    {"read_before_start", "out of bounds: read", "int x = 1;\nx += in[i - 1]; //!\nout[i] = x;",
     "offset -4 of global argument in"},
    {"far_away", "out of bounds", "out[(1L << 40) + i] = 1; //!", "offset 4398046511104 of"},
    {"wraps_in_32_bits", "out of bounds", "out[(1L << 30) + i] = 1; //!", "offset 4294967296 of"},
    {"into_another_buffer", "out of bounds", "if (i == 0) out[part - out] = 5; //!",
     "global argument out"},
    {"past_sub_buffer", "out of bounds", "part[i] = i; //!",
     "offset 128 of global argument part, which has 128 bytes"},
    {"before_sub_buffer", "out of bounds", "out[i] = part[-1]; //!", "offset -4 of"},
    {"constant_argument", "out of bounds", "out[i] = table[i]; //!",
     "offset 32 of constant argument table"},
    {"constant_variable", "out of bounds", "out[i] = primes[4]; //!",
     "offset 16 of constant variable primes, which has 16 bytes",
     "constant int primes[] = {2, 3, 5, 7};"},
    {"global_variable", "out of bounds", "counts[i] = i; //!", "global variable counts",
     "global int counts[63];"},
    {"local_argument", "out of bounds", "scratch[2 * i] = i; //!",
     "offset 256 of local argument scratch, which has 256 bytes"},
    {"local_variable", "out of bounds", "local int a[32], b[32];\nb[i / 2] = 0;\na[i] = i; //!",
     "offset 128 of local variable a"},
    {"private_array", "out of bounds",
     "int a[4];\nfor (int k = 0; k <= 4; ++k)\n  a[k] = k; //!\nout[i] = a[i & 3];",
     "offset 16 of private variable a, which has 16 bytes"},
    {"private_constant_index", "out of bounds", "int a[4] = {0};\na[4] = 1; //!\nout[i] = a[0];",
     "private variable a"},
    {"private_overlong", "out of bounds: read of 8", "int x = i;\nout[i] = *(long*)&x; //!",
     "private variable x"},
    {"in_helper", "out of bounds", "int a[2];\nput(a, 2);\nout[i] = a[0];", "private variable a",
     "void put(int* p, int k) {\n  p[k] = 1; //!\n}"},
    {"chosen_pointer", "out of bounds", "global int* p = i < 40 ? out : part;\np[i] = 1; //!",
     "offset 160 of global argument part"},
    {"swapped_pointers", "out of bounds",
     "global int *p = out, *q = part;\nfor (int k = zero; k < 2; ++k) {\n  p[i] = k; //!\n"
     "  global int* t = p; p = q; q = t;\n}",
     "global argument part"},
    {"pointer_in_struct", "out of bounds", "View v = {part, 32};\nset(v, i);", "argument part",
     "typedef struct { global int* p; int n; } View;\nvoid set(View v, int k) {\n"
     "  if (k <= v.n) v.p[k] = 0; //!\n}"},
    {"pointer_in_array", "out of bounds",
     "global int* rows[2] = {out, out};\nrows[i & 1][i + (1L << 36)] = 0; //!", "in no argument"},
    {"null_pointer", "out of bounds", "global int* p = 0;\np[i] = 1; //!", "address 0x0"},
    {"through_integer", "out of bounds", "*(global int*)((ulong)part + 4 * i) = 1; //!",
     "argument part"},
    {"vector_load", "out of bounds", "out[i] = vload4(0, in + i).w; //!", "argument in"},
    {"struct_copy", "out of bounds",
     "typedef struct { int v[5]; } S;\nif (i == 0) ((global S*)out)[12] = *(global S*)in; //!",
     "offset 240 of global argument out"},
    {"atomic_past_end", "out of bounds: atomic update", "atomic_inc(out + 64); //!", "offset 256"},
    {"async_copy", "out of bounds",
     "event_t e = async_work_group_copy(scratch, part, 64, 0); //!\nwait_group_events(1, &e);",
     "argument part"},
    {"endless_search", "out of bounds", "int k = 0;\nwhile (in[k] != 7) ++k; //!\nout[i] = k;",
     "was stopped"},

    {"missing_barrier", "data race", "scratch[i] = i; //!\nout[i] = scratch[i / 2]; //!",
     "local argument scratch"},
    {"missing_second_barrier", "data race",
     "scratch[i] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nint x = scratch[63 - i]; //!\n"
     "scratch[i] = x + 1; //!",
     "races with the write"},
    {"unguarded_sum", "data race", "out[0] += i; //!", "offset 0 of global argument out"},
    {"different_values", "data race: write", "out[i / 2] = i; //!", "work-item (1)"},
    {"shift_in_place", "data race", "int x = out[(i + 1) % 64]; //!\nout[i] = x + 1; //!",
     "races with the read"},
    {"byte_in_word", "data race",
     "out[i] = i; //!\nif (i == 9) part[0] = ((global char*)out)[3]; //!", "offset 3 of"},
    {"cleared_while_counting", "data race",
     "if (i == 0) scratch[0] = 0; //!\natomic_inc(scratch); //!", "atomic update"},
    {"wrong_fence", "data race",
     "out[i] = i; //!\nbarrier(CLK_LOCAL_MEM_FENCE);\nscratch[i] = out[63 - i]; //!",
     "lacks CLK_GLOBAL_MEM_FENCE"},
    {"relies_on_lockstep", "data race",
     "volatile local int* s = scratch;\ns[i] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (i < 2) {\n"
     "  s[i] += s[i + 2]; //!\n  s[i] += s[i + 1]; //!\n}",
     "scratch"},
    {"between_sub_groups", "data race",
     "scratch[i] = i; //!\nsub_group_barrier(CLK_LOCAL_MEM_FENCE);\nout[i] = scratch[0]; //!",
     "scratch"},

    {"barrier_in_branch", "divergent barrier", "if (i < 10)\n  barrier(CLK_LOCAL_MEM_FENCE); //!",
     "does not come:\n  work-item (10)"},
    {"return_before_barrier", "divergent barrier",
     "if (i == 63) return;\nbarrier(CLK_LOCAL_MEM_FENCE); //!", "work-item (63)"},
    {"two_barriers", "divergent barrier",
     "if (i & 1)\n  barrier(CLK_LOCAL_MEM_FENCE); //!\nelse\n  barrier(CLK_LOCAL_MEM_FENCE); //!",
     "another waits"},
    {"uneven_loop", "divergent barrier",
     "for (int k = i; k < 100; k += 64)\n  barrier(CLK_LOCAL_MEM_FENCE); //!", "work-item (36)"},
    {"collective_in_branch", "divergent barrier",
     "if (i < 32)\n  out[i] = work_group_reduce_add(i); //!", "work-item (32)"},

    {"never_written", "uninitialized local memory", "out[i] = scratch[i]; //!", "offset 0 of"},
    {"half_written", "uninitialized local memory",
     "local int t[64];\nif (i < 32) t[i] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = t[i]; //!",
     "offset 128 of local variable t"},
    {"counter_not_cleared", "uninitialized local memory", "local int n;\natomic_inc(&n); //!",
     "local variable n"},

    {"odd_address", "misaligned access",
     "if (i == 0) *(global int*)((global char*)out + 2) = 0; //!", "needs a multiple of 4"},
    {"vector_cast", "misaligned access", "out[i] = (*(global int4*)(in + 1)).x; //!",
     "needs a multiple of 16"},
    {"write_to_input", "write to read-only memory", "in[i] = 0; //!", "global argument in"},
    {"atomic_on_input", "write to read-only memory", "atomic_add(in, i); //!", "argument in"},

    {"divide", "division by zero", "out[i] = 100 / zero; //!", "work-item (0)"},
    {"remainder", "division by zero", "out[i] = 100U % (uint)(i - 7); //!", "work-item (7)"},
    {"divide_vectors", "division by zero", "out[i] = ((int4)(8) / (int4)(1, 2, i, 4)).z; //!",
     "work-item (0)"},
};

class PlantedBug : public testing::TestWithParam<Bug> {};

void expectMarkedLines(const std::string& report, const std::string& file,
                       const std::string& text) {
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; ++number, std::getline(lines >> std::ws, line);) {
    if (!line.ends_with("//!")) continue;
    std::ostringstream place;
    place << file << ':' << number << ": " << line;
    EXPECT_THAT(report, HasSubstr(place.str()));
  }
}

TEST_P(PlantedBug, IsReported) {
  const Bug& bug = GetParam();
  const Verdict verdict = runBody(bug.name, bug.body, bug.helpers);

  EXPECT_TRUE(verdict.failed);
  EXPECT_THAT(verdict.report, testing::StartsWith("heddle: " + bug.kind));
  EXPECT_THAT(verdict.report, HasSubstr("in kernel " + bug.name));
  EXPECT_THAT(verdict.report, HasSubstr(bug.detail));
  expectMarkedLines(verdict.report, "body.cl", bug.body);
  expectMarkedLines(verdict.report, "helpers.cl", bug.helpers);
}

INSTANTIATE_TEST_SUITE_P(Check, PlantedBug, testing::ValuesIn(kBugs),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace heddle::test
