#include "protocol/binary.h"

#include <xxhash.h>

#include <array>
#include <cstring>

namespace heddle::protocol {
namespace {

constexpr std::array<char, 8> kMagic{'\x89', 'H', 'E', 'D', 'D', 'L', 'E', '\n'};
constexpr std::uint64_t kFormatVersion = 1;

struct BinaryHeader {
  std::array<char, 8> magic;
  std::uint64_t formatVersion;
  std::uint64_t bodySize;
  std::uint64_t bodyChecksum;
};

}  // namespace

Bytes writeBinary(const BinaryT& binary) {
  const Bytes body = encode(binary);
  const BinaryHeader header{kMagic, kFormatVersion, body.size(),
                            XXH3_64bits(body.data(), body.size())};

  Bytes bytes(sizeof header);
  std::memcpy(bytes.data(), &header, sizeof header);
  bytes.insert(bytes.end(), body.begin(), body.end());
  return bytes;
}

std::variant<BinaryT, std::string> readBinary(std::span<const std::uint8_t> bytes) {
  BinaryHeader header{};
  if (bytes.size() < sizeof header) return "the binary is too short to be one of Heddle's";
  std::memcpy(&header, bytes.data(), sizeof header);

  if (header.magic != kMagic) return "the binary was not made by Heddle";
  if (header.formatVersion != kFormatVersion) {
    return "the binary has format " + std::to_string(header.formatVersion) +
           ", which this release of Heddle does not read";
  }

  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE) return "the binary is larger than 2 GiB";

  // The body is copied because the application's bytes may have any alignment.
  const Bytes body(bytes.begin() + sizeof header, bytes.end());
  if (body.size() < header.bodySize) return "the binary is truncated";
  if (body.size() > header.bodySize) return "the binary has extra bytes at its end";
  if (XXH3_64bits(body.data(), body.size()) != header.bodyChecksum) {
    return "the binary is damaged: its checksum does not match";
  }

  auto binary = decode<BinaryT>(body);
  if (!binary || binary->type > BinaryType::MAX || binary->ir.empty()) {
    return "the binary is malformed";
  }
  return std::move(*binary);
}

}  // namespace heddle::protocol
