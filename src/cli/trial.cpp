#include "cli/trial.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/opencl.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kTimeLimitSeconds = 60;

// The trial's process appends to this file as it goes, so that a crash loses nothing.
class Journal {
 public:
  explicit Journal(const fs::path& path) : file_(path) {}

  void note(std::string_view key, std::string_view text) {
    file_ << key << '\0' << text << '\0' << std::flush;
  }

 private:
  std::ofstream file_;
};

std::string explainLoadError(const std::string& library, const std::string& error) {
  const std::string culprit = error.substr(0, error.find(": "));
  if (error.find("No such file") != std::string::npos) {
    if (culprit == library) return "it names the library " + library + ", which does not exist";
    return "its library needs " + culprit + ", which is not installed";
  }
  if (error.find("GLIBCXX_") != std::string::npos || error.find("CXXABI_") != std::string::npos) {
    return "the libstdc++ that is loaded is too old for it (" + error + ")";
  }
  if (error.find("GLIBC_") != std::string::npos)
    return std::string("the system's C library, glibc ") + gnu_get_libc_version() +
           ", is too old for it";
  return "its library cannot be loaded (" + error + ")";
}

void runKernel(const cl::Device& device) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context);
  const cl::Program program(
      context, "kernel void square(global int* v) { int i = get_global_id(0); v[i] = i * i; }");
  program.build();

  std::array<int, 64> values{};
  const cl::Buffer buffer(context, CL_MEM_WRITE_ONLY, sizeof values);
  cl::Kernel kernel(program, "square");
  kernel.setArg(0, buffer);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, values.size());
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof values, values.data());
  for (int i = 0; i < std::ssize(values); ++i) {
    if (values[i] != i * i) throw std::runtime_error("a kernel gives a wrong result");
  }
}

// The callback hears why the context cannot be made. Returns nothing if it can.
std::string whyNoContext(const cl::Platform& platform, cl_device_type type) {
  const auto keep = [](const char* text, const void*, std::size_t, void* reason) {
    *static_cast<std::string*>(reason) = text;
  };
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform())};
  std::string reason;
  if (cl_context context = clCreateContextFromType(properties.data(), type, keep, &reason, nullptr))
    clReleaseContext(context);
  return reason;
}

void exercise(const std::vector<std::string>& libraries, Host host, Journal& journal) {
  journal.note("step", "loading");
  if (host == Host::Cxx) dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL);
  for (const std::string& library : libraries) {
    if (dlopen(library.c_str(), RTLD_LAZY) == nullptr) {
      throw std::runtime_error(explainLoadError(library, dlerror()));
    }
  }

  journal.note("step", "listing its devices");
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  if (count < libraries.size())
    throw std::runtime_error("its library loads, but offers no platform");

  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    journal.note("platform", platform.getInfo<CL_PLATFORM_NAME>() + ", " +
                                 platform.getInfo<CL_PLATFORM_VERSION>());
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (platform.getInfo<CL_PLATFORM_NAME>() == "Heddle") {
      const std::string reason = whyNoContext(platform, CL_DEVICE_TYPE_GPU);
      if (devices.empty()) throw std::runtime_error(reason);
      if (!reason.empty()) journal.note("no GPU", reason);
    }
    if (devices.empty()) throw std::runtime_error("it finds no device on this machine");

    for (const cl::Device& device : devices) {
      journal.note("device", device.getInfo<CL_DEVICE_NAME>() + ", driver " +
                                 device.getInfo<CL_DRIVER_VERSION>());
      journal.note("step", "building and running a kernel");
      if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE) runKernel(device);
    }
  }
}

[[noreturn]] void runTrial(const fs::path& folder, const std::vector<std::string>& libraries,
                           Host host) {
  const rlimit noCoreFile{};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  alarm(kTimeLimitSeconds);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);

  for (std::size_t i = 0; i < libraries.size(); ++i) {
    std::ofstream(folder / (std::to_string(i) + ".icd")) << libraries[i] << '\n';
  }
  setenv("OCL_ICD_VENDORS", folder.c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  // A cached kernel would hide a compiler that cannot start.
  setenv("HEDDLE_CACHE", "0", 1);

  Journal journal(folder / "journal");
  try {
    exercise(libraries, host, journal);
    journal.note("problem", "");
  } catch (const cl::BuildError& error) {
    journal.note("problem", "it cannot build a kernel: " + error.getBuildLog().at(0).second);
  } catch (const cl::Error& error) {
    journal.note("problem", error.what() + (" fails with error " + std::to_string(error.err())));
  } catch (const std::exception& error) {
    journal.note("problem", error.what());
  }
  _exit(0);
}

std::string explainDeath(int status, const std::string& step) {
  if (!WIFSIGNALED(status)) return "it ends the program while " + step;
  if (WTERMSIG(status) == SIGALRM) return "it hangs while " + step;
  return "it crashes (" + std::string(strsignal(WTERMSIG(status))) + ") while " + step;
}

}  // namespace

Trial tryDrivers(const std::vector<std::string>& libraries, Host host) {
  std::string folder = fs::temp_directory_path() / "heddle-doctor-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), folder);

  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) runTrial(folder, libraries, host);
  int status = 0;
  if (child > 0) waitpid(child, &status, 0);

  Trial trial{.problem = "no process could be started to try it"};
  std::ifstream journal(folder + "/journal");
  for (std::string key, text;
       std::getline(journal, key, '\0') && std::getline(journal, text, '\0');) {
    if (key == "platform") trial.platforms.push_back(text);
    if (key == "device") trial.devices.push_back(text);
    if (key == "no GPU") trial.whyNoGpu = text.substr(text.rfind("GPU: ") + 5);
    if (key == "step") trial.problem = explainDeath(status, text);
    if (key == "problem") trial.problem = text;
  }
  fs::remove_all(folder);
  return trial;
}

}  // namespace heddle::cli
