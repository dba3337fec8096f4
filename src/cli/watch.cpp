// `heddle check` and `heddle profile`. Each runs a program with a setting that makes the library
// write to a file, and reads that file afterwards.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/profile.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kKilled = 128;

class TemporaryFile {
 public:
  TemporaryFile() : path_(fs::absolute(fs::temp_directory_path() / "heddle-XXXXXX")) {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw std::runtime_error("cannot make " + path_ + ": " + strerror(errno));
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// A binary that an earlier run has stored has no source lines.
void askForSource() {
  setenv("PYOPENCL_NO_CACHE", "1", /*overwrite=*/0);
}

pid_t watched = 0;

// Returns the status as a shell gives it.
int runAndWait(char** arguments) {
  selectHeddle();
  watched = fork();
  if (watched < 0) throw std::runtime_error(std::string("cannot fork: ") + strerror(errno));
  if (watched == 0) _exit(run(arguments));

  // The terminal interrupts the program too, and what it did until then is still of use.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGQUIT, SIG_IGN);
  std::signal(SIGTERM, [](int signal) { kill(watched, signal); });

  int status = 0;
  waitpid(watched, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : kKilled + WTERMSIG(status);
}

}  // namespace

int check(char** arguments, const Suppressions& suppressions) {
  const TemporaryFile reports;
  setenv("HEDDLE_CHECK", "1", 1);
  setenv("HEDDLE_CHECK_FILE", reports.path().c_str(), 1);
  if (!suppressions.kernels.empty())
    setenv("HEDDLE_CHECK_IGNORE_KERNELS", suppressions.kernels.c_str(), 1);
  if (!suppressions.files.empty())
    setenv("HEDDLE_CHECK_IGNORE_FILES", suppressions.files.c_str(), 1);
  askForSource();

  const int status = runAndWait(arguments);
  return status == kSuccess && fs::file_size(reports.path()) != 0 ? kFailure : status;
}

int profile(char** arguments, const std::string& timelinePath, bool explains) {
  // The path is tried before the program runs, so that a wrong one wastes no run.
  const auto requireWritable = [&](const std::ostream& stream) {
    if (!stream) throw BadInput("cannot write " + timelinePath + ": " + strerror(errno));
  };
  if (!timelinePath.empty()) requireWritable(std::ofstream(timelinePath, std::ios::app));

  const TemporaryFile records;
  setenv("HEDDLE_PROFILE", records.path().c_str(), 1);
  if (explains) {
    setenv("HEDDLE_PROFILE_EXPLAIN", "1", 1);
    askForSource();
  }
  const int status = runAndWait(arguments);

  std::ifstream file(records.path());
  std::vector<Record> recorded = readRecords(file);
  const std::string explanations = takeExplanations(recorded);
  std::fputs((profileTable(recorded) + explanations).c_str(), stderr);
  if (!timelinePath.empty()) {
    std::ofstream timeline(timelinePath);
    writeTimeline(recorded, timeline);
    requireWritable(timeline.flush());
  }
  return status;
}

}  // namespace heddle::cli
