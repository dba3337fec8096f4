#include "support/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace heddle::test {
namespace {

// A file in memory, which unlike a pipe never makes either side wait.
class Stream {
 public:
  explicit Stream(const std::string& content = "") {
    if (pwrite(number_, content.data(), content.size(), 0) != std::ssize(content)) {
      throw std::runtime_error("cannot write a program's input");
    }
  }
  Stream(const Stream&) = delete;
  ~Stream() { close(number_); }

  int number() const { return number_; }

  std::string content() const {
    std::string text(lseek(number_, 0, SEEK_END), '\0');
    text.resize(pread(number_, text.data(), text.size(), 0));
    return text;
  }

 private:
  int number_ = memfd_create("stream", MFD_CLOEXEC);
};

}  // namespace

Outcome runProgram(const std::vector<std::string>& command, const std::string& input,
                   const std::vector<std::string>& settings) {
  std::vector<char*> arguments{const_cast<char*>("/usr/bin/env")};
  for (const auto* words : {&settings, &command}) {
    for (const std::string& word : *words) {
      arguments.push_back(const_cast<char*>(word.c_str()));
    }
  }
  arguments.push_back(nullptr);

  const std::array<Stream, 3> streams{Stream(input), Stream(), Stream()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int index = 0; index < 3; ++index) {
    posix_spawn_file_actions_adddup2(&actions, streams[index].number(), index);
  }

  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " + command.front());
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams[1].content(),
          streams[2].content()};
}

}  // namespace heddle::test
