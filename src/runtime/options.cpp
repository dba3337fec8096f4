#include "runtime/options.h"

#include <algorithm>
#include <array>

#include "runtime/error.h"

namespace heddle::runtime {
namespace {

using namespace std::string_view_literals;

// Both compiling and linking take these.
constexpr std::array kSharedFlags{
    "-cl-denorms-are-zero"sv,
    "-cl-fast-relaxed-math"sv,
    "-cl-finite-math-only"sv,
    "-cl-no-signed-zeros"sv,
    "-cl-no-subgroup-ifp"sv,
    "-cl-unsafe-math-optimizations"sv,
    "-cl-kernel-arg-info"sv,
    "-cl-mad-enable"sv,
    "-cl-opt-disable"sv,
    "-g"sv,
    "-w"sv,
};

constexpr std::array kCompileFlags{
    "-cl-fp32-correctly-rounded-divide-sqrt"sv,
    "-cl-single-precision-constant"sv,
    "-cl-strict-aliasing"sv,
    "-cl-uniform-work-group-size"sv,
    "-gline-tables-only"sv,
    "-Wall"sv,
    "-Werror"sv,
    "-Wextra"sv,
};

constexpr std::array kLanguages{"CL1.0"sv, "CL1.1"sv, "CL1.2"sv,    "CL2.0"sv,    "CL3.0"sv,
                                "CL3.1"sv, "CLC++"sv, "CLC++1.0"sv, "CLC++2021"sv};

// These only tune the compilers of GPUs.
constexpr std::array kVendorPrefixes{"-cl-nv-"sv, "-cl-intel-"sv, "-cl-amd-"sv, "-cl-arm-"sv,
                                     "-qcom-"sv,  "-fbin-"sv,     "-fno-bin-"sv};

bool isVendorOption(std::string_view word) {
  const bool isLevel = word.size() == 3 && word.starts_with("-O");
  return isLevel || std::ranges::any_of(kVendorPrefixes,
                                        [&](auto prefix) { return word.starts_with(prefix); });
}

bool isAmong(std::string_view word, const auto& words) {
  return std::ranges::find(words, word) != words.end();
}

bool isBlank(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

class Parser {
 public:
  Parser(std::string_view text, Step step, bool ignoresVendors)
      : rest_(text), step_(step), ignoresVendors_(ignoresVendors) {}

  Options parse() {
    while (skipBlanks()) {
      const std::string word = nextWord();
      if (isAmong(word, kSharedFlags)) {
        options_.forCompiler.push_back(word);
      } else if (ignoresVendors_ && isVendorOption(word)) {
        // Some have a value in the next word.
        if (skipBlanks() && rest_.front() != '-') nextWord();
      } else if (step_ == Step::Link) {
        parseLinkOption(word);
      } else {
        parseCompileOption(word);
      }
    }
    require(options_.createsLibrary || !enablesLinkOptions_, errorCode(),
            "-enable-link-options needs -create-library");
    if (isCxx_) parseLanguage(cxxLanguage());
    return std::move(options_);
  }

 private:
  cl_int errorCode() const { return invalidOptionsCode(step_); }

  // Returns false at the end of the text.
  bool skipBlanks() {
    while (!rest_.empty() && isBlank(rest_.front())) {
      rest_.remove_prefix(1);
    }
    return !rest_.empty();
  }

  char take() {
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  // Double quotes join words and are removed, and a backslash escapes a quote or a blank. A
  // character constant such as ' ' stays as it is.
  std::string nextWord() {
    std::string word;
    bool isQuoted = false;
    while (!rest_.empty() && (isQuoted || !isBlank(rest_.front()))) {
      const char character = take();
      if (character == '\\' && !rest_.empty() && (rest_[0] == '"' || isBlank(rest_[0]))) {
        word += take();
      } else if (character == '\'' && rest_.size() >= 2 && rest_[1] == '\'') {
        word += {character, take(), take()};
      } else if (character == '"') {
        isQuoted = !isQuoted;
      } else {
        word += character;
      }
    }
    require(!isQuoted, errorCode(), "a quote is not closed in the option {:?}", word);
    return word;
  }

  // What follows a two-character option, in the same word or in the next.
  std::string valueOf(const std::string& word) {
    std::string value = word.size() == 2 && skipBlanks() ? nextWord() : word.substr(2);
    require(!value.empty(), errorCode(), "the option {} needs a value", word);
    return value;
  }

  void parseCompileOption(const std::string& word) {
    if (isAmong(word, kCompileFlags) || word.starts_with("-Wno-")) {
      options_.forCompiler.push_back(word);
    } else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
      options_.forCompiler.push_back(word.substr(0, 2) + valueOf(word));
    } else if (word.starts_with("-cl-std=")) {
      parseLanguage(word.substr(word.find('=') + 1));
    } else if (word == "-x") {
      parseInputKind(valueOf(word));
    } else {
      require(word == "-spir-std=1.2", errorCode(), "unknown option {:?}", word);
    }
  }

  void parseLanguage(std::string language) {
    std::ranges::replace(language, 'c', 'C');
    std::ranges::replace(language, 'l', 'L');
    require(isAmong(language, kLanguages), errorCode(), "unknown language -cl-std={}", language);
    options_.forCompiler.push_back("-cl-std=" + language);
    language_ = std::move(language);
  }

  // SPIR is recognized by its content, so `-x spir` and -spir-std are accepted and ignored.
  void parseInputKind(const std::string& kind) {
    require(kind == "cl" || kind == "clc++" || kind == "spir", errorCode(),
            "-x takes cl, clc++ or spir, and not {:?}", kind);
    isCxx_ = kind == "clc++";
  }

  // The version of C++ for OpenCL that builds on the version of OpenCL C that was asked for.
  std::string cxxLanguage() const {
    if (language_.starts_with("CLC++")) return language_;
    return language_.starts_with("CL3") ? "CLC++2021" : "CLC++";
  }

  void parseLinkOption(const std::string& word) {
    if (word == "-create-library") {
      options_.createsLibrary = true;
    } else {
      require(word == "-enable-link-options", errorCode(), "unknown linker option {:?}", word);
      enablesLinkOptions_ = true;
    }
  }

  std::string_view rest_;
  Step step_;
  bool ignoresVendors_;
  Options options_;
  std::string language_;
  bool isCxx_ = false;
  bool enablesLinkOptions_ = false;
};

}  // namespace

cl_int invalidOptionsCode(Step step) {
  if (step == Step::Build) return CL_INVALID_BUILD_OPTIONS;
  return step == Step::Compile ? CL_INVALID_COMPILER_OPTIONS : CL_INVALID_LINKER_OPTIONS;
}

Options parseOptions(std::string_view text, Step step, const DeviceDescription& device) {
  return Parser(text, step, !device.isCpu()).parse();
}

}  // namespace heddle::runtime
