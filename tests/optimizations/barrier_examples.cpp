// What crosses a barrier, and what goes through local memory.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

// One vector holds the whole group.
const Launch kTinyGroups{.range = {.global = {kItems}, .local = {8}}};

const Item kMirrorInTinyGroup{
    R"(
        local uint tile[8];
        tile[get_local_id(0)] = in[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[x] = tile[7 - get_local_id(0)];)",
    REFERENCE({ out[x] = in[x ^ 7]; }),
};

// The group has one `scale`, each work-item its `own`, and `x` follows from the ids.
const Item kThreeKindsCross{
    R"(
        local uint tile[64];
        const uint scale = get_group_id(0) * n + in[get_group_id(0)];
        const uint own = in[x] * scale;
        tile[get_local_id(0)] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[x] = (own + tile[63 - get_local_id(0)]) ^ scale;)",
    REFERENCE({
      const uint scale = x / 64 * n + in[x / 64];
      out[x] = (in[x] * scale + in[x ^ 63] * scale) ^ scale;
    }),
};

const Item kSumOverTiles{
    R"(
        local uint tile[1024];
        const int own = get_local_id(0);
        uint sum = x;
        #pragma nounroll
        for (int first = 0; first < kWords; first += kItems) {
          tile[own] = in[first + x];
          barrier(CLK_LOCAL_MEM_FENCE);
          sum = sum * 3 + tile[1023 - own];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[x] = sum;)",
    REFERENCE({
      out[x] = x;
      EACH(tile, 4) out[x] = out[x] * 3 + in[tile * kItems + (x ^ 1023)];
    }),
};

const Launch kLargeGroups{.range = {.global = {kItems}, .local = {1024}}};

const Item kLocalHistogram{
    R"(
        local uint counts[64];
        counts[get_local_id(0)] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(&counts[in[x] % 64]);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[x] = counts[get_local_id(0)];)",
    REFERENCE({
      out[x] = 0;
      EACH(j, 64) out[x] += in[x / 64 * 64 + j] % 64 == x % 64U;
    }),
};

// Only the stores to `picked` are needed, since the data decides where it is read.
const Item kTwoTiles{
    R"(
        local uint mirrored[8], picked[8];
        const int own = get_local_id(0);
        mirrored[own] = in[x];
        picked[own] = in[x] * 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[x] = mirrored[7 - own] + picked[in[x] % 8];)",
    REFERENCE({ out[x] = in[x ^ 7] + in[x / 8 * 8 + in[x] % 8] * 3; }),
};

}  // namespace

std::vector<Example> barrierExamples() {
  return {
      {"barrier-removal", kVariant, compare(kMirrorInTinyGroup, kTinyGroups)},
      {"lockstep", kGeneral, compare(kThreeKindsCross)},
      {"rematerialization", kGeneral, compare(kThreeKindsCross)},
      {"slot-coalescing", kGeneral, compare(kSumOverTiles, kLargeGroups)},
      {"local-atomics", kGeneral, compare(kLocalHistogram)},
      {"dead-local-stores", kVariant, compare(kTwoTiles, kTinyGroups)},
      {"copy-pairing", kVariant, compare(kSumOverTiles, kLargeGroups)},
      {"prefetch-spreading", {.isa = Isa::Avx512}, compare(kSumOverTiles, kLargeGroups)},
  };
}

}  // namespace heddle::test
