// A program binary is refused, or is one that can be written and read again.
#include "protocol/binary.h"

#include "fuzz.h"

using namespace heddle;

namespace {

protocol::BinaryT sampleBinary() {
  protocol::BinaryT binary;
  binary.type = protocol::BinaryType::Executable;
  binary.ir = {1, 2, 3};
  binary.options = {"-g", "-cl-std=CL3.0"};
  binary.native_tag = "tag";
  binary.native = {4, 5, 6};
  return binary;
}

bool isAccepted(fuzz::Input bytes) {
  return protocol::readBinary(bytes).index() == 0;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz::Input input(data, size);
  isAccepted(input);

  const protocol::Bytes whole = protocol::writeBinary(sampleBinary());
  const protocol::Bytes altered = fuzz::patched(whole, input);
  fuzz::expect(isAccepted(altered) == (altered == whole));

  // What lies behind the checksum.
  const protocol::Bytes body = fuzz::patched(protocol::encode(sampleBinary()), input);
  if (const auto binary = protocol::decode<protocol::BinaryT>(body)) {
    const bool isSound = binary->type <= protocol::BinaryType::MAX && !binary->ir.empty();
    fuzz::expect(isAccepted(protocol::writeBinary(*binary)) == isSound);
  }
  return 0;
}
