#include "compiler/frontend/clang_arguments.h"

#include <algorithm>
#include <array>

#include "compiler/frontend/recorded_options.h"
#include "compiler/frontend/source_files.h"
#include "compiler/support/build_error.h"
#include "protocol/features.h"
#include "protocol/limits.h"

namespace heddle::compiler {
namespace {

using Arguments = std::vector<std::string>;

struct Language {
  std::string_view name;
  std::string_view clangName;
  // This is the version of OpenCL C, or for C++ that of the OpenCL C which it builds on.
  int version;
};

constexpr std::array kLanguages{
    Language{"CL1.0", "CL1.0", 100},         Language{"CL1.1", "CL1.1", 110},
    Language{"CL1.2", "CL1.2", 120},         Language{"CL2.0", "CL2.0", 200},
    Language{"CL3.0", "CL3.0", 300},         Language{"CL3.1", "CL3.0", 310},
    Language{"CLC++", "CLC++1.0", 200},      Language{"CLC++1.0", "CLC++1.0", 200},
    Language{"CLC++2021", "CLC++2021", 300},
};

// The IR stays as Clang's code generator makes it. -O1 only asks for lifetime markers and for the
// bodies of inline functions.
constexpr std::array kAlways{
    "-triple=spir64",
    "-O1",
    "-funroll-loops",  // Otherwise Clang marks each loop as not to be unrolled.
    "-relaxed-aliasing",
    "-no-enable-noundef-analysis",
    "-fno-strict-float-cast-overflow",  // See constant_folding.h.
    "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fno-threadsafe-statics",
    "-fno-rtti",
    "-fc++-static-destructors=none",
    "-ferror-limit",
    "50",
    "-iquote.",
    "-D__OPENCL_VERSION__=310",
    "-DCL_VERSION_3_1=310",
    // The stack is far larger than Clang believes.
    "-Wno-stack-exhausted",
    // A program may turn off the warnings of another compiler.
    "-Wno-unknown-warning-option",
};

// Clang now rejects these, but released programs were written for compilers that only warned.
constexpr std::array kOldWarnings{
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
};

// Options that mean to Clang what they mean in OpenCL. The others go through recordOptions.
constexpr std::array<std::string_view, 8> kForwarded{
    "-w",
    "-cl-single-precision-constant",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
};

const Language& languageOf(const protocol::RequestT& request) {
  constexpr std::string_view kPrefix = "-cl-std=";
  std::string name = "CL1.2";
  for (const std::string& option : request.options) {
    if (option.starts_with(kPrefix)) name = option.substr(kPrefix.size());
  }
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });

  const auto* language = std::ranges::find(kLanguages, name, &Language::name);
  if (language == kLanguages.end()) throw InvalidOptions("unknown language in -cl-std=" + name);
  return *language;
}

// Clang defines macros only for the extensions that it knows, and only in some languages.
void addCapabilities(Arguments& arguments, const Language& language,
                     const protocol::RequestT& request) {
  std::string enabled = "-cl-ext=-all,+__cl_clang_variadic_functions";
  arguments.emplace_back("-D__opencl_subgroup_builtins=1");

  const auto add = [&](std::string_view name, bool defined) {
    if (std::ranges::count(request.withheld, name) != 0) return;
    enabled.append(",+").append(name);
    if (defined) arguments.push_back("-D" + std::string(name) + "=1");
  };

  for (const protocol::Capability& extension : protocol::kExtensions) {
    add(extension.name, true);
  }
  for (const protocol::Capability& feature : protocol::kFeatures) {
    // These features belong to extensions, which every version of the language has.
    const bool isOfExtension = feature.name.starts_with("__opencl_c_integer_dot_product") ||
                               feature.name.starts_with("__opencl_c_kernel_clock");
    add(feature.name, language.version >= 200 || isOfExtension);
  }
  arguments.push_back(enabled);
}

void addOption(Arguments& arguments, const std::string& option) {
  if (option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I")) {
    // Pass two arguments, so that no value can be parsed as another option.
    arguments.insert(arguments.end(), {option.substr(0, 2), option.substr(2)});
  } else if (option == "-g") {
    arguments.insert(arguments.end(),
                     {"-debug-info-kind=standalone", "-dwarf-version=5", "-gembed-source"});
  } else if (option.starts_with("-W") || std::ranges::count(kForwarded, option) != 0) {
    arguments.push_back(option);
  }
}

}  // namespace

Arguments clangArguments(const protocol::RequestT& request) {
  const Language& language = languageOf(request);
  const std::string directory = workingDirectory(request);

  Arguments arguments(kAlways.begin(), kAlways.end());
  arguments.insert(arguments.end(),
                   {"-x", language.name.starts_with("CLC++") ? "clcpp" : "cl",
                    "-cl-std=" + std::string(language.clangName), "-working-directory", directory,
                    "-fdebug-compilation-dir=" + directory, "-include", kPreludePath,
                    "-fbracket-depth", std::to_string(protocol::kMaxNesting)});
  // A function's result may lie in any memory, but a variable that it returns is private.
  if (language.name.starts_with("CLC++")) arguments.emplace_back("-fno-elide-constructors");
  if (language.version == 310) {
    arguments.insert(arguments.end(), {"-U__OPENCL_C_VERSION__", "-D__OPENCL_C_VERSION__=310"});
  }
  if (language.version >= 200) {
    arguments.push_back("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=" +
                        std::to_string(protocol::kMaxGlobalVariableSize));
  }
  addCapabilities(arguments, language, request);
  if (hasOption(request, "-w") || !hasOption(request, "-Werror")) {
    arguments.insert(arguments.end(), kOldWarnings.begin(), kOldWarnings.end());
  }

  if (request.purpose != protocol::Purpose::Running && !hasOption(request, "-g")) {
    arguments.insert(arguments.end(),
                     {"-debug-info-kind=line-tables-only", "-dwarf-version=5", "-gembed-source"});
  }
  if (!request.headers.empty()) arguments.insert(arguments.end(), {"-I", kHeadersFolder});
  for (const std::string& option : request.options) {
    addOption(arguments, option);
  }
  arguments.emplace_back("-I.");
  return arguments;
}

}  // namespace heddle::compiler
