// cl_intel_devicelib_assert: what `assert` calls in SYCL.
#include "library.h"
#include "protocol/host_services.h"

void __devicelib_assert_fail(const char* expression, const char* file, int line,
                             const char* function, ulong globalX, ulong globalY, ulong globalZ,
                             ulong localX, ulong localY, ulong localZ) {
  const struct HeddleAssertion assertion = {.expression = (ulong)expression,
                                            .file = (ulong)file,
                                            .function = (ulong)function,
                                            .line = line,
                                            .globalId = {globalX, globalY, globalZ},
                                            .localId = {localX, localY, localZ}};
  __heddle_host_call(kHeddleFailAssertion, (ulong)&assertion, 0, 0, 0);
  __heddle_end_item();
}
