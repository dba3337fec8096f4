#include <CLI/CLI.hpp>
#include <cstdio>
#include <span>

#include "cli/commands.h"
#include "protocol/version.h"

namespace heddle::cli {
namespace {

// The program that a command runs, untouched. CLI11 would split an argument such as [a,b].
std::span<char*> programToRun(std::span<char*> words) {
  using namespace std::string_view_literals;
  if (words.size() < 3) return {};
  if (words[1] != "run"sv && words[1] != "check"sv && words[1] != "profile"sv) return {};
  if (words[2][0] != '-') return words.subspan(2);

  const auto separator = std::ranges::find(words, "--"sv);
  return separator == words.end() ? std::span<char*>() : std::span(separator + 1, words.end());
}

int parseAndRun(int argc, char** argv) {
  const std::span<char*> program = programToRun({argv, argv + argc});
  argc -= static_cast<int>(program.size());
  if (argc > 0 && argv[argc - 1] == std::string_view("--")) --argc;

  CLI::App app("Heddle, an OpenCL driver for CPUs and NVIDIA's GPUs. See `man heddle`.", "heddle");
  app.set_version_flag("--version", "heddle " + std::string(protocol::version()));
  app.require_subcommand(0, 1);
  int status = kSuccess;
  bool asJson = false;

  bool asGpu = false;
  const auto addRunner = [&](const char* name, const std::string& purpose) {
    CLI::App* runner = app.add_subcommand(name, purpose + ": heddle " + name + " -- PROGRAM...");
    runner->add_flag("--as-gpu", asGpu, "Let the CPU stand in for a GPU");
    return runner;
  };
  const auto requireProgram = [&] {
    if (program.empty()) throw BadInput(std::string(argv[1]) + " needs a program");
    if (asGpu) setenv("HEDDLE_AS_GPU", "1", 1);
    return program.data();
  };

  addRunner("run", "Run a program on Heddle alone")->callback([&] {
    status = run(requireProgram());
  });

  Suppressions suppressions;
  CLI::App& checkApp = *addRunner("check", "Report the faults of its kernels");
  checkApp.add_option("--ignore-kernels", suppressions.kernels,
                      "Patterns of names, with commas between");
  checkApp.add_option("--ignore-files", suppressions.files,
                      "Patterns of files, with commas between");
  checkApp.callback([&] { status = check(requireProgram(), suppressions); });

  std::string timeline;
  bool explains = false;
  CLI::App& profileApp = *addRunner("profile", "Time its kernels and transfers");
  profileApp.add_option("--timeline", timeline, "Also write a timeline for Perfetto to this file");
  profileApp.add_flag("--explain", explains, "Say by line how the hottest kernels were vectorized");
  profileApp.callback([&] { status = profile(requireProgram(), timeline, explains); });

  CLI::App& doctorApp = *app.add_subcommand("doctor", "Try every OpenCL driver and explain faults");
  doctorApp.add_flag("--json", asJson, "Print JSON");
  doctorApp.callback([&] { status = doctor(asJson); });

  BuildFlags flags;
  CLI::App& buildApp = *app.add_subcommand("build", "Check or precompile a kernel file");
  buildApp.add_option("FILE", flags.file, "OpenCL C, C++ for OpenCL, SPIR-V or SPIR")->required();
  buildApp.add_option("--options", flags.options, "OpenCL build options, as one string");
  CLI::Option* output =
      buildApp.add_option("-o,--output", flags.output, "The file to write, or - for stdout");
  buildApp.add_option("--emit", flags.emit, "What to write")
      ->check(CLI::IsMember({"binary", "ir", "asm"}))
      ->capture_default_str()
      ->needs(output);
  buildApp.add_flag("--json", flags.asJson, "Print the result, the log and the kernels as JSON");
  buildApp.add_flag("--explain", flags.explains, "Say by line how each kernel was vectorized");
  buildApp.callback([&] { status = build(flags); });

  bool clears = false;
  CLI::App& cacheApp = *app.add_subcommand("cache", "Show or clear the build cache");
  cacheApp.add_flag("--clear", clears, "Remove every entry");
  cacheApp.add_flag("--json", asJson, "Print JSON");
  cacheApp.callback([&] { status = cache(clears, asJson); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw BadInput(error.what());
  }
  if (app.get_subcommands().empty())
    throw BadInput("name a command: run, check, profile, doctor, build or cache");
  return status;
}

}  // namespace
}  // namespace heddle::cli

int main(int argc, char** argv) {
  using namespace heddle::cli;
  try {
    return parseAndRun(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heddle: %s\n", error.what());
    return dynamic_cast<const BadInput*>(&error) != nullptr ? kBadInput : kFailure;
  }
}
