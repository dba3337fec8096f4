#include "compiler/frontend/subprocess.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <system_error>

namespace heddle::compiler {
namespace {

void check(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("heddle", MFD_CLOEXEC)) {
    check(descriptor_ >= 0, "cannot create a file in memory");
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }

  void write(std::span<const std::byte> bytes) const {
    check(pwrite(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "cannot write a file in memory");
  }

  std::string read() const {
    std::string text(lseek(descriptor_, 0, SEEK_END), '\0');
    check(pread(descriptor_, text.data(), text.size(), 0) == std::ssize(text),
          "cannot read a file in memory");
    return text;
  }

 private:
  int descriptor_;
};

// Drops LD_LIBRARY_PATH for a program in /usr/bin, since the application's path may lead to
// libraries that are too old for it. A program from elsewhere may need that path.
std::vector<char*> environmentFor(const std::filesystem::path& program) {
  std::error_code ignored;
  const bool isOfSystem = std::filesystem::equivalent(program.parent_path(), "/usr/bin", ignored);

  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (isOfSystem && std::string_view(*variable).starts_with("LD_LIBRARY_PATH=")) continue;
    variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

SubprocessResult runSubprocess(std::vector<std::string> command, std::span<const std::byte> input) {
  const MemoryFile in;
  const MemoryFile out;
  const MemoryFile errors;
  in.write(input);

  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    arguments[i] = command[i].data();
  }

  const std::vector<char*> environment = environmentFor(command.front());
  const pid_t child = fork();
  check(child >= 0, "cannot start a process");
  if (child == 0) {
    const rlimit noCoreFile{};
    setrlimit(RLIMIT_CORE, &noCoreFile);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in.descriptor(), STDIN_FILENO);
    dup2(out.descriptor(), STDOUT_FILENO);
    dup2(errors.descriptor(), STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    execve(arguments[0], arguments.data(), environment.data());
    _exit(EXIT_FAILURE);
  }

  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {.succeeded = status == 0, .output = out.read(), .errors = errors.read()};
}

}  // namespace heddle::compiler
