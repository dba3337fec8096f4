// A printf format is refused or printed, whatever its arguments are.
#include "runtime/printf.h"

#include <fuzzer/FuzzedDataProvider.h>

#include "fuzz.h"

using namespace heddle;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  std::vector<HeddlePrintArgument> arguments(input.ConsumeIntegralInRange(0, 4));
  std::vector<std::uint64_t> values;

  for (HeddlePrintArgument& argument : arguments) {
    argument.kind =
        input.PickValueInArray({kHeddlePrintInteger, kHeddlePrintFloating, kHeddlePrintPointer});
    argument.bits = input.PickValueInArray({8, 16, 32, 64});
    argument.components = input.PickValueInArray({1, 2, 3, 4, 8, 16});

    for (unsigned component = 0; component < argument.components; ++component) {
      values.push_back(argument.kind == kHeddlePrintPointer
                           ? reinterpret_cast<std::uintptr_t>("text")
                           : input.ConsumeIntegral<std::uint64_t>());
    }
  }

  const std::string format = input.ConsumeRemainingBytesAsString();
  const auto text = runtime::formatPrint(format, arguments, values.data());
  fuzz::expect(format.find('%') != std::string::npos || text == format);
  return 0;
}
