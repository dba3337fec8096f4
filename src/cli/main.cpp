#include <CLI/CLI.hpp>
#include <cstdio>
#include <span>

#include "cli/commands.h"
#include "protocol/version.h"

namespace heddle::cli {
namespace {

// What follows `run`, untouched. CLI11 would split an argument such as [a,b].
std::span<char*> programToRun(std::span<char*> words) {
  using namespace std::string_view_literals;
  if (words.size() < 3 || words[1] != "run"sv) return {};
  if (words[2] == "--"sv) return words.subspan(3);
  return words[2][0] == '-' ? std::span<char*>() : words.subspan(2);
}

int parseAndRun(int argc, char** argv) {
  if (const auto program = programToRun({argv, argv + argc}); !program.empty())
    return run(program.data());

  CLI::App app("Heddle, an OpenCL driver for CPUs. See `man heddle`.", "heddle");
  app.set_version_flag("--version", "heddle " + std::string(protocol::version()));
  app.require_subcommand(0, 1);
  int status = kSuccess;
  bool asJson = false;

  app.add_subcommand("run", "Run a program on Heddle alone: heddle run -- PROGRAM...")
      ->callback([] { throw BadInput("run needs a program"); });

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
  if (app.get_subcommands().empty()) throw BadInput("name a command: run, doctor, build or cache");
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
