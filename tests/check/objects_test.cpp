// Checked mode with each kind of argument, and what a fault does to the application.
#include "check/checked.h"
#include "images/images.h"

namespace heddle::test {
namespace {

using testing::HasSubstr;

TEST(Check, DoesNotCarryOutABadAccess) {
  const Program program(R"(kernel void spill(global int* part, global int* seen) {
    seen[get_global_id(0)] = part[get_global_id(0)];
    part[get_global_id(0)] = 9;
  })");
  const Buffer<int> whole({1, 2, 3, 4});
  const Buffer<int> seen(4, -1);
  const cl_buffer_region region{0, 2 * sizeof(int)};
  const auto part =
      create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);

  EXPECT_TRUE(runChecked(program.kernel("spill").set(part, seen), {.global = {4}}).failed);
  EXPECT_THAT(lastMessage(), HasSubstr("out of bounds"));
  EXPECT_EQ(whole.read(), (std::vector{9, 9, 3, 4}));
  EXPECT_EQ(seen.read(), (std::vector{1, 2, 0, 0}));
}

TEST(Check, FoldsRepeats) {
  const Program program("kernel void repeat(global int* v) { v[get_global_id(0)] = 1; }");
  const Buffer<int> values(24);
  const Kernel kernel = program.kernel("repeat").set(values);

  const Verdict first = runChecked(kernel, {.global = {1024}, .local = {16}});
  EXPECT_EQ(first.report.find("out of bounds"), first.report.rfind("out of bounds"));
  EXPECT_THAT(first.report, HasSubstr("made 1000 faults"));

  const Verdict second = runChecked(kernel, {.global = {1024}});
  EXPECT_TRUE(second.failed);
  EXPECT_EQ(second.report, "");
  EXPECT_FALSE(runChecked(kernel, {.global = {24}}).failed);
}

TEST(Check, NamesAWorkItemOfAnEdgeGroup) {
  const Program program(R"(kernel void edge(global int* v) {
    if (get_global_id(0) == 16 && get_global_id(1) == 24) v[1] = 0;
  })",
                        "-cl-std=CL3.0");
  const Buffer<int> values(1);
  const Range range{.global = {7, 5}, .local = {4, 3}, .offset = {10, 20}};
  EXPECT_THAT(runChecked(program.kernel("edge").set(values), range).report,
              HasSubstr("work-item (16, 24), local id (2, 1) in group (1, 1)"));
}

TEST(Check, QuotesAFileAsPeopleSaveIt) {
  const Program program(
      "\xEF\xBB\xBF// caf\xE9\r\nkernel void saved(global int* v) {\r\n\tv[1] = 0;\r\n}");
  const Buffer<int> values(1);
  EXPECT_THAT(runChecked(program.kernel("saved").set(values), {.global = {1}}).report,
              HasSubstr("<source>:3: v[1] = 0;\n"));
}

TEST(Check, FindsARaceThroughTwoArguments) {
  const Program program(R"(kernel void shift(global int* to, const global int* from) {
    to[get_global_id(0)] = from[get_global_id(0) + 1];
  })");
  const Buffer<int> first(9);
  const Buffer<int> second(9);
  const Range range{.global = {8}, .local = {8}};
  EXPECT_FALSE(runChecked(program.kernel("shift").set(first, second), range).failed);
  EXPECT_THAT(runChecked(program.kernel("shift").set(first, first), range).report,
              HasSubstr("data race"));
}

TEST(Check, KnowsTheSizeOfAStructArgument) {
  const Program program(R"(typedef struct { int v[3]; } S;
    kernel void by_value(global int* out, S s) { out[get_global_id(0)] = s.v[get_global_id(0)]; })");
  const Buffer<int> out(4);
  const Kernel kernel = program.kernel("by_value").set(out, std::array{5, 6, 7});
  EXPECT_THAT(runChecked(kernel, {.global = {4}}).report,
              HasSubstr("offset 12 of private variable s"));
  EXPECT_EQ(out.read(), (std::vector{5, 6, 7, 0}));
}

TEST(Check, AllowsAllOfASharedAllocation) {
  const Program program("kernel void shared(global int* middle, int k) { middle[k] = 1; }");
  auto* block = static_cast<int*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 8 * sizeof(int), 0));
  const Kernel kernel = program.kernel("shared");
  check(clSetKernelArgSVMPointer(kernel, 0, block + 4));

  for (const int index : {-5, -4, 3, 4}) {
    kernel.setArgument(1, index);
    EXPECT_EQ(runChecked(kernel, {.global = {1}}).failed, index == -5 || index == 4) << index;
  }
  clSVMFree(context(), block);
}

TEST(Check, ChecksImages) {
  const Program program(R"(
    kernel void paint(write_only image2d_t canvas) {
      write_imagef(canvas, (int2)(get_global_id(0), 2), 1.0f);
    }
    kernel void fetch(read_only image2d_t photo, global float4* out) {
      out[get_global_id(0)] = read_imagef(photo, (int2)(0, get_global_id(0)));
    }
    kernel void sample(read_only image2d_t photo, sampler_t sampler, global float4* out) {
      *out = read_imagef(photo, sampler, (float2)(1.5f, 0.5f));
    })");
  const Image image({CL_RGBA, CL_UNORM_INT8}, plane(5, 4));
  const Buffer<cl_float4> out(8);

  EXPECT_FALSE(runChecked(program.kernel("paint").set(image), {.global = {5}}).failed);
  const Verdict painted = runChecked(program.kernel("paint").set(image), {.global = {6}});
  EXPECT_THAT(painted.report,
              HasSubstr("out of bounds: write of a pixel in kernel paint\n  <source>:3:"));
  EXPECT_THAT(painted.report,
              HasSubstr("(5, 2, 0) of image argument canvas, which has 5x4x1 pixels"));
  EXPECT_THAT(runChecked(program.kernel("fetch").set(image, out), {.global = {5}}).report,
              HasSubstr("out of bounds: read of a pixel in kernel fetch\n  <source>:6:"));

  for (const cl_addressing_mode mode : {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT}) {
    const auto sampler = create(clCreateSampler, context(), CL_TRUE, mode, CL_FILTER_NEAREST);
    EXPECT_EQ(runChecked(program.kernel("sample").set(image, sampler, out), {.global = {1}}).failed,
              mode == CL_ADDRESS_NONE);
  }
}

}  // namespace
}  // namespace heddle::test
