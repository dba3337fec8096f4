// How the library picks the code for a launch, and runs it.
#include "optimizations/examples.h"

namespace heddle::test {
namespace {

// These need a launch that follows a very short one. Even a busy machine has some among so many.
const Launch kManyShortLaunches{.range = {.global = {4}, .local = {4}}, .repeats = 500};
const Item kShortStep = TWINS({ out[x] = out[x] * 3 + in[x]; });

const Item kStridedRead = TWINS({ out[x] = in[x * (n & 3)] + n; });

// Scalar code and vectors are close.
const Item kGatheredSum = TWINS({
  uint sum = 0;
  EACH(j, n / 256) sum += in[in[x + j] % kWords];
  out[x] = sum;
});

// They add to `out`, so a work-item that runs twice shows.
const Item kCountVisits = TWINS({ out[y * 150 + x] += x * 1000 + y; });

const Launch kRaggedGrid{.range = {.global = {150, 37}, .local = {16, 2}}};

// Both kinds of code lay out local and private memory in their own way.
const Item kMirrorInGroup{
    R"(
        local uint tile[64];
        const uint own = in[x];
        tile[get_local_id(0)] = own * 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[x] += own + tile[63 - get_local_id(0)];)",
    REFERENCE({ out[x] += in[x] + in[x ^ 63] * 3; }),
};

}  // namespace

std::vector<Example> schedulerExamples() {
  return {
      {"variants", kVariant, compare(kStridedRead)},
      {"autotuning", {.code = Code::Candidate}, compare(kGatheredSum)},
      {"caller-runs", kGeneral, compare(kShortStep, kManyShortLaunches)},
      {"regrouping", kGeneral, compare(kCountVisits, kRaggedGrid)},
      {"serial-launches", kGeneral, compare(kShortStep, kManyShortLaunches)},
      {"mid-launch-switching", {.threads = 1, .stress = "switching"}, compare(kMirrorInGroup)},
  };
}

}  // namespace heddle::test
