#include "check/checked.h"

namespace heddle::test {

Verdict runChecked(const Kernel& kernel, const Range& range) {
  testing::internal::CaptureStderr();
  const Owned<cl_event> event = kernel.enqueue(range);
  clFinish(queue());
  const auto status = info<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  return {status != CL_COMPLETE, testing::internal::GetCapturedStderr()};
}

Verdict runBody(const std::string& name, const std::string& body, const std::string& helpers) {
  const Program program("#line 1 \"helpers.cl\"\n" + helpers + "\nkernel void " + name +
                            "(global int* out, global int* in, global int* part,"
                            " constant int* table, local int* scratch, int zero) {"
                            " const int i = get_local_id(0);\n#line 1 \"body.cl\"\n" +
                            body + "\n}",
                        "-cl-std=CL3.0 -w");

  std::vector<int> ones(64, 1);
  const Buffer<int> out(ones);
  const auto in = create(clCreateBuffer, context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                         64 * sizeof(int), ones.data());
  const Buffer<int> whole(1024, 1);
  const cl_buffer_region region{1024, 32 * sizeof(int)};
  const auto part =
      create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const Buffer<int> table(8, 1);

  return runChecked(program.kernel(name).set(out, in, part, table, Local{64 * sizeof(int)}, 0),
                    {.global = {64}, .local = {64}});
}

}  // namespace heddle::test
