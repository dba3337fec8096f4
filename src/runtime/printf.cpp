#include "runtime/printf.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdio>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

struct Conversion {
  // The flags, width and precision, which mean what they do in C.
  std::string_view layout;
  std::size_t components = 1;
  unsigned bits = 32;
  char specifier = 0;
};

constexpr std::array<std::pair<std::string_view, unsigned>, 7> kLengthModifiers{
    {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}}};

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns 0 if there are no digits.
std::size_t takeNumber(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc::result_out_of_range ? SIZE_MAX : number;
}

// `text` starts after the percent sign.
std::optional<Conversion> takeConversion(std::string_view& text) {
  const std::string_view start = text;
  text.remove_prefix(std::min(text.find_first_not_of("-+ #0"), text.size()));
  const std::size_t width = takeNumber(text);
  const std::size_t precision = skip(text, ".") ? takeNumber(text) : 0;
  if (std::max(width, precision) > kMaxPrintSize) return std::nullopt;

  Conversion conversion{.layout = start.substr(0, start.size() - text.size())};
  if (skip(text, "v")) conversion.components = takeNumber(text);
  for (const auto& [modifier, bits] : kLengthModifiers) {
    if (!skip(text, modifier)) continue;
    conversion.bits = bits;
    break;
  }

  if (text.empty()) return std::nullopt;
  conversion.specifier = text.front();
  text.remove_prefix(1);
  return conversion;
}

std::uint64_t extend(std::uint64_t value, unsigned bits, bool isSigned) {
  const unsigned unused = 64 - std::clamp(bits, 1U, 64U);
  if (isSigned) return static_cast<std::int64_t>(value << unused) >> unused;
  return (value << unused) >> unused;
}

// An argument of the wrong kind is converted by value, which is what its author wanted to see.
std::uint64_t asInteger(const HeddlePrintArgument& type, std::uint64_t value, bool isSigned) {
  if (type.kind == kHeddlePrintFloating)
    return std::llround(std::trunc(std::bit_cast<double>(value)));
  return extend(value, type.bits, isSigned);
}

double asFloating(const HeddlePrintArgument& type, std::uint64_t value) {
  if (type.kind == kHeddlePrintFloating) return std::bit_cast<double>(value);
  return static_cast<double>(static_cast<std::int64_t>(extend(value, type.bits, true)));
}

template <typename Value>
bool append(std::string& text, const Conversion& conversion, std::string_view length, Value value) {
  const std::string pattern =
      std::string("%").append(conversion.layout).append(length) + conversion.specifier;
  const int size = std::snprintf(nullptr, 0, pattern.c_str(), value);
  if (size < 0 || text.size() + size > kMaxPrintSize) return false;

  text.resize(text.size() + size);
  return std::snprintf(&text[text.size() - size], size + 1, pattern.c_str(), value) == size;
}

bool appendComponent(std::string& text, const Conversion& conversion,
                     const HeddlePrintArgument& type, std::uint64_t value) {
  const auto isAmong = [&](std::string_view specifiers) {
    return specifiers.find(conversion.specifier) != std::string_view::npos;
  };

  if (isAmong("diouxX")) {
    const bool isSigned = isAmong("di");
    return append(text, conversion, "l",
                  extend(asInteger(type, value, isSigned), conversion.bits, isSigned));
  }
  if (isAmong("fFeEgGaA")) return append(text, conversion, "", asFloating(type, value));
  if (isAmong("c"))
    return append(text, conversion, "", static_cast<int>(asInteger(type, value, false)));
  if (isAmong("p")) return append(text, conversion, "", reinterpret_cast<const void*>(value));
  return isAmong("s") && type.kind == kHeddlePrintPointer &&
         append(text, conversion, "", reinterpret_cast<const char*>(value));
}

// Switches this thread to the C locale, since the application's may have another decimal point.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    saved_ = uselocale(plain);
  }
  ~PlainLocale() { uselocale(saved_); }

 private:
  locale_t saved_;
};

}  // namespace

std::optional<std::string> formatPrint(std::string_view format,
                                       std::span<const HeddlePrintArgument> arguments,
                                       const std::uint64_t* values) {
  const PlainLocale locale;
  std::string text;
  while (true) {
    const std::size_t percent = format.find('%');
    text += format.substr(0, percent);
    if (percent == std::string_view::npos) return text;

    format.remove_prefix(percent + 1);
    if (skip(format, "%")) {
      text += '%';
      continue;
    }

    const std::optional<Conversion> conversion = takeConversion(format);
    if (!conversion || arguments.empty()) return std::nullopt;
    const HeddlePrintArgument& type = arguments.front();
    if (conversion->components != type.components) return std::nullopt;

    for (std::size_t i = 0; i < type.components; ++i) {
      if (i > 0) text += ',';
      if (!appendComponent(text, *conversion, type, *values++)) return std::nullopt;
    }
    arguments = arguments.subspan(1);
  }
}

// The form is that of SYCL's extension sycl_ext_oneapi_assert.
void printAssertion(const HeddleAssertion& assertion) {
  const auto text = [](std::uint64_t address) {
    return address != 0 ? reinterpret_cast<const char*>(address) : "?";
  };
  const auto ids = [](const std::uint64_t* id) { return format("{},{},{}", id[0], id[1], id[2]); };
  std::fputs(format("{}:{}: {}: global id: [{}], local id: [{}] Assertion `{}` failed.\n",
                    text(assertion.file), assertion.line, text(assertion.function),
                    ids(assertion.globalId), ids(assertion.localId), text(assertion.expression))
                 .c_str(),
             stderr);
}

bool print(std::string_view text) {
  const bool isWritten = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  return std::fflush(stdout) == 0 && isWritten;
}

}  // namespace heddle::runtime
