#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/json.h"
#include "cli/opencl.h"
#include "os/file.h"
#include "protocol/optimizations.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

std::string readFile(const std::string& path) {
  if (fs::is_directory(path)) throw BadInput("cannot read " + path + ": it is a folder");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw BadInput("cannot read " + path + ": " + std::strerror(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

void writeFile(const std::string& path, const std::vector<unsigned char>& bytes) {
  std::ofstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::ostream& stream = path == "-" ? std::cout : file;
  if (!stream.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush()) {
    throw BadInput("cannot write " + path + ": " + std::strerror(errno));
  }
}

// As with a C compiler, headers beside the file are found. Options are part of a cache entry's key,
// so a file that includes nothing keeps exactly those that an application would give.
std::string optionsFor(const BuildFlags& flags, const std::string& content) {
  const std::string folder = fs::path(flags.file).parent_path();
  if (folder.empty() || content.find("include") == std::string::npos) return flags.options;

  std::string quoted;
  for (const char character : folder) {
    if (character == '"') quoted += '\\';
    quoted += character;
  }
  return "-I \"" + quoted + "/\" " + flags.options;
}

cl::Program createProgram(const cl::Context& context, const std::string& content) {
  if (content.starts_with("\x03\x02\x23\x07") || content.starts_with("\x07\x23\x02\x03")) {
    return {context, std::vector<char>(content.begin(), content.end())};
  }
  if (content.starts_with("BC\xC0\xDE")) {
    return {context, context.getInfo<CL_CONTEXT_DEVICES>(), {{content.begin(), content.end()}}};
  }
  return {context, content};
}

std::string withFileName(std::string log, const std::string& file) {
  constexpr std::string_view kPlaceholder = "<source>:";
  for (std::size_t at = 0; (at = log.find(kPlaceholder, at)) != std::string::npos;
       at += file.size()) {
    log.replace(at, kPlaceholder.size() - 1, file);
  }
  return log;
}

// OpenCL has no query for IR, assembly or explanations, so this asks the compiler itself.
std::string askCompiler(const BuildFlags& flags, const std::string& options, std::string question) {
  // The library has already complained of a malformed value.
  const char* setting = std::getenv("HEDDLE_DISABLE");
  const auto disabled = protocol::parseOptimizations(setting != nullptr ? setting : "");
  std::vector<std::string> command{compilerPath(),
                                   "--options=-w " + options,
                                   std::move(question),
                                   "--disable=" + protocol::namesOf(disabled.value_or(0)),
                                   "--",
                                   flags.file};
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });

  const os::File answer = os::File::createInMemory("answer");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, answer.number(), STDOUT_FILENO);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);

  if (status != 0) throw std::runtime_error("the compiler gave no answer to " + command[2]);
  return readFile("/proc/self/fd/" + std::to_string(answer.number()));
}

void keepReason(const char* reason, const void* /*data*/, std::size_t /*size*/, void* latest) {
  *static_cast<std::string*>(latest) = reason;
}

}  // namespace

int build(const BuildFlags& flags) {
  const std::string content = readFile(flags.file);
  const std::string options = optionsFor(flags, content);
  selectHeddle();

  std::string reason;
  const cl::Context context(CL_DEVICE_TYPE_DEFAULT, nullptr, keepReason, &reason);
  cl::Program program;
  bool succeeded = false;
  try {
    program = createProgram(context, content);
    program.build(options.c_str());
    succeeded = true;
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw BadInput(flags.file + ": " + reason);
  }

  const std::string log =
      withFileName(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>().at(0).second, flags.file);
  const std::string explanation =
      flags.explains && succeeded
          ? withFileName(askCompiler(flags, options, "--explain"), flags.file)
          : "";
  if (flags.asJson) {
    Json kernels = Json::array();
    std::istringstream names(succeeded ? program.getInfo<CL_PROGRAM_KERNEL_NAMES>() : "");
    for (std::string name; std::getline(names, name, ';');) {
      kernels.push_back(name);
    }
    Json result{{"file", flags.file}, {"succeeded", succeeded}, {"log", log}, {"kernels", kernels}};
    if (flags.explains) result["explanation"] = explanation;
    printJson(result);
  } else {
    std::cerr << log;
    std::cout << explanation;
  }

  if (!succeeded) return kFailure;
  if (flags.emit != "binary") {
    const std::string text = askCompiler(flags, options, "--emit-" + flags.emit);
    writeFile(flags.output, {text.begin(), text.end()});
  } else if (!flags.output.empty()) {
    writeFile(flags.output, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
  }
  return kSuccess;
}

}  // namespace heddle::cli
