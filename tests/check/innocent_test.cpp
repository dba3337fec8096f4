// Kernels that look like faults and are none.
#include "check/checked.h"

namespace heddle::test {
namespace {

struct Idiom {
  std::string name;
  std::string body;
};

void PrintTo(const Idiom& idiom, std::ostream* stream) {
  *stream << idiom.name;
}

const Idiom kIdioms[] = {
    {"reduction", R"(
       scratch[i] = in[i];
       for (int half_ = 32; half_ > 0; half_ /= 2) {
         barrier(CLK_LOCAL_MEM_FENCE);
         if (i < half_) scratch[i] += scratch[i + half_];
       }
       if (i == 0) out[0] = scratch[0];)"},
    {"pointer_strays_and_returns", "global int* p = out - 1000; p[1000 + i] = i;"},
    {"guarded", "if (i < 32) part[i] = zero != 0 ? i / zero : 0;"},
    {"neighbouring_bytes", "((global char*)out)[i] = i; ((local short*)scratch)[i] = i;"},
    {"same_value", "scratch[0] = zero + 5; out[i] = scratch[0]; part[0] = 1;"},
    {"same_struct", "typedef struct { int v[8]; } S; *(global S*)out = *(global S*)in;"},
    {"histogram", R"(
       scratch[i] = 0;
       barrier(CLK_LOCAL_MEM_FENCE);
       atomic_inc(scratch + i % 3);
       barrier(CLK_LOCAL_MEM_FENCE);
       atomic_add(out, scratch[i]);)"},
    {"compare_and_exchange", R"(
       int seen;
       do seen = out[0]; while (atomic_cmpxchg(out, seen, seen + i) != seen);)"},
    {"lock", R"(
       while (atomic_cmpxchg(out, 1, 2) != 1) {}
       out[1] += i;
       atomic_xchg(out, 1);)"},
    {"components", R"(
       local float4 t[64];
       t[i].x = 1;
       t[i].yz = 2;
       out[i] = t[i].x + t[i].z;)"},
    {"padding", R"(
       typedef struct { char c; int n; } S;
       local S t[64];
       t[i].c = 1;
       t[i].n = 2;
       S copy = t[i];
       if (i < 16) ((global S*)part)[i] = copy;)"},
    {"three_components",
     "if (i < 21) vstore3(vload3(i, in), i, out); out[63] = vload3(0, in + 61).z;"},
    {"async_copy", R"(
       event_t e = async_work_group_copy(scratch, in, 64, 0);
       wait_group_events(1, &e);
       out[i] = scratch[63 - i];)"},
    {"collectives", "out[i] = work_group_scan_inclusive_add(i) + work_group_broadcast(i, 3);"},
    {"within_sub_group", R"(
       scratch[i] = i;
       sub_group_barrier(CLK_LOCAL_MEM_FENCE);
       out[i] = scratch[i ^ 1];)"},
    {"pointers_in_memory", R"(
       int own = 0;
       constant char* names[] = {"even", "odd"};
       int* places[] = {out + i, scratch + i, &own};
       for (int k = zero; k < 3; ++k) *places[k] = names[i & 1][k];)"},
    {"partly_written_struct", R"(
       typedef struct { int has, value; } Option;
       local Option options[64];
       options[i].has = i & 1;
       if (i & 1) options[i].value = 1;
       barrier(CLK_LOCAL_MEM_FENCE);
       const Option option = options[63 - i];
       out[i] = option.has ? option.value : -1;)"},
    {"distance_between_buffers",
     "out[i] = *(global int*)((ulong)(out + i) + ((ulong)in - (ulong)out));"},
    {"low_bits_of_another_pointer",
     "*(global int*)(((ulong)(out + i) | 3) - 3 + ((ulong)in & 3)) = i;"},
    {"choice_of_variables", R"(
       local int shared;
       int own = i;
       const int *first = &shared, *others = &own;
       if (i == 0) shared = 5;
       out[i] = *(i == 0 ? first : others);)"},
    {"scaled_distance",
     "out[i] = ((global int*)((ulong)out + ((ulong)in - (ulong)out) * (zero + 1)))[i];"},
    {"distance_in_halves", R"(
       const ulong distance = (ulong)in - (ulong)out;
       out[i] = ((global int*)((ulong)out + upsample((uint)(distance >> 32), (uint)distance)))[i];)"},
    {"distance_in_a_vector", R"(
       const ulong2 distances = (ulong2)((ulong)in, 0) - (ulong2)((ulong)out);
       out[i] = ((global int*)((ulong)out + distances[zero]))[i];)"},
    {"math_with_tables", "float c; out[i] = sincos(i * 1e20f, &c) + c + pow(2.0, (double)i);"},
};

class InnocentKernel : public testing::TestWithParam<Idiom> {};

TEST_P(InnocentKernel, PrintsNothing) {
  const Verdict verdict = runBody(GetParam().name + "_idiom", GetParam().body);
  EXPECT_FALSE(verdict.failed);
  EXPECT_EQ(verdict.report, "");
}

INSTANTIATE_TEST_SUITE_P(Check, InnocentKernel, testing::ValuesIn(kIdioms),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace heddle::test
