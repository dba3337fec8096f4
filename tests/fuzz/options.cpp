// Build options are refused with their step's error, or come out as options.
#include "runtime/options.h"

#include "fuzz.h"
#include "runtime/error.h"

using namespace heddle;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum runtime::Step;
  const std::string_view text(reinterpret_cast<const char*>(data), size);

  const cl_device_type type = size % 2 != 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;

  for (const runtime::Step step : {Build, Compile, Link}) {
    try {
      const runtime::Options options = runtime::parseOptions(text, step, {.type = type});
      for (const std::string& option : options.forCompiler) {
        fuzz::expect(option.size() >= 2 && option[0] == '-');
      }
    } catch (const runtime::Error& error) {
      fuzz::expect(error.code() == runtime::invalidOptionsCode(step));
    }
  }
  return 0;
}
