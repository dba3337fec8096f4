#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>

namespace heddle::cli {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 are replaced, since paths and logs may hold any.
inline std::string toText(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline void printJson(const Json& value) {
  std::puts(toText(value).c_str());
}

}  // namespace heddle::cli
