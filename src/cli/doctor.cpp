#include <algorithm>
#include <fstream>
#include <sstream>

#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/json.h"
#include "cli/trial.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

struct Driver {
  // The .icd file or the variable that names the library. Empty if nothing does.
  std::string file;
  std::string library;
  Trial trial;
  bool worksInC = false;
};

struct Clash {
  const Driver* first;
  const Driver* second;
  std::string problem;
};

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

Driver readDriverFile(const fs::path& path) {
  Driver driver{.file = path};
  std::ifstream file(path);
  std::getline(file, driver.library);

  if (!file.is_open()) {
    driver.trial.problem = "this file cannot be read";
  } else if (driver.library.empty()) {
    driver.trial.problem = "this file names no library";
  } else if (driver.library.ends_with('\r')) {
    driver.library.pop_back();
    driver.trial.problem =
        "this file has a Windows line end, which Debian's loader takes as part of the name";
  }
  return driver;
}

// Where the ICD loaders look, and then this copy of Heddle if it is not among those.
std::vector<Driver> findDrivers() {
  std::vector<Driver> drivers;
  const fs::path folder = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  const fs::path vendors = variable("OCL_ICD_VENDORS", folder.c_str());

  std::error_code ignored;
  if (vendors == folder || fs::is_directory(vendors, ignored)) {
    for (const fs::path& path : fs::directory_iterator(vendors, ignored)) {
      if (path.extension() == ".icd") drivers.push_back(readDriverFile(path));
    }
    std::ranges::sort(drivers, {}, &Driver::file);
  } else if (vendors.extension() == ".icd") {
    drivers.push_back(
        readDriverFile(fs::exists(folder / vendors, ignored) ? folder / vendors : vendors));
  } else {
    drivers.push_back({.file = "OCL_ICD_VENDORS", .library = vendors});
  }

  const auto add = [&](const std::string& file, const std::string& library) {
    const auto isSame = [&](const Driver& known) {
      return fs::equivalent(known.library, library, ignored);
    };
    if (std::ranges::none_of(drivers, isSame))
      drivers.push_back({.file = file, .library = library});
  };
  std::istringstream extras(variable("OCL_ICD_FILENAMES"));
  for (std::string library; std::getline(extras, library, ':');) {
    if (!library.empty()) add("OCL_ICD_FILENAMES", library);
  }
  // A conda environment has a folder of its own, for its own loader.
  const fs::path own = installationRoot() / "etc/OpenCL/vendors/heddle.icd";
  add(fs::exists(own, ignored) ? own : "", libraryPath());
  return drivers;
}

void examine(Driver& driver) {
  if (!driver.trial.problem.empty()) return;
  driver.trial = tryDrivers({driver.library}, Host::C);
  if (!driver.trial.problem.empty()) return;
  driver.worksInC = true;

  const std::string problem = tryDrivers({driver.library}, Host::Cxx).problem;
  if (problem.empty()) return;
  driver.trial.problem = "it works in C programs, but in C++ programs " + problem;
}

std::vector<Clash> findClashes(const std::vector<Driver>& drivers) {
  std::vector<Clash> clashes;
  for (const Driver& first : drivers) {
    for (const Driver& second : drivers) {
      std::error_code ignored;
      if (first.library == second.library || fs::equivalent(first.library, second.library, ignored))
        continue;
      if (!first.worksInC || !second.worksInC) continue;

      std::string problem = tryDrivers({first.library, second.library}, Host::C).problem;
      if (!problem.empty()) clashes.push_back({&first, &second, std::move(problem)});
    }
  }
  return clashes;
}

void printAsText(const std::vector<Driver>& drivers, const std::vector<Clash>& clashes) {
  for (const auto& [file, library, trial, worksInC] : drivers) {
    std::printf("%s\n", file.empty() ? "Not registered: programs see it only through `heddle run`"
                                     : file.c_str());
    std::printf("  library:   %s\n", library.c_str());
    for (const std::string& platform : trial.platforms) {
      std::printf("  platform:  %s\n", platform.c_str());
    }
    for (const std::string& device : trial.devices) {
      std::printf("  device:    %s\n", device.c_str());
    }
    if (!trial.whyNoGpu.empty()) std::printf("  no GPU:    %s\n", trial.whyNoGpu.c_str());
    std::printf("  %s%s\n\n",
                trial.problem.empty() ? "works" : "PROBLEM:   ", trial.problem.c_str());
  }

  for (const auto& [first, second, problem] : clashes) {
    std::printf("CLASH: with %s loaded before %s, %s\n", first->library.c_str(),
                second->library.c_str(), problem.c_str());
  }
  if (clashes.empty()) std::puts("No two working drivers clash.");
  if (std::getenv("SYCL_DEVICE_ALLOWLIST") == nullptr) {
    std::puts(
        "\nSYCL programs from DPC++ see no CPU device but Intel's, unless SYCL_DEVICE_ALLOWLIST is "
        "set.\n"
        "`heddle run` sets it. So does: export SYCL_DEVICE_ALLOWLIST=");
  }
}

void printAsJson(const std::vector<Driver>& drivers, const std::vector<Clash>& clashes) {
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json report{{"drivers", Json::array()}, {"clashes", Json::array()}};
  for (const auto& [file, library, trial, worksInC] : drivers) {
    report["drivers"].push_back({{"file", orNull(file)},
                                 {"library", library},
                                 {"platforms", trial.platforms},
                                 {"devices", trial.devices},
                                 {"why_no_gpu", orNull(trial.whyNoGpu)},
                                 {"problem", orNull(trial.problem)}});
  }
  for (const auto& [first, second, problem] : clashes) {
    report["clashes"].push_back(
        {{"first", first->library}, {"second", second->library}, {"problem", problem}});
  }
  printJson(report);
}

}  // namespace

int doctor(bool asJson) {
  std::vector<Driver> drivers = findDrivers();
  std::ranges::for_each(drivers, examine);
  const std::vector<Clash> clashes = findClashes(drivers);
  asJson ? printAsJson(drivers, clashes) : printAsText(drivers, clashes);

  const auto works = [](const Driver& driver) { return driver.trial.problem.empty(); };
  return clashes.empty() && std::ranges::all_of(drivers, works) ? kSuccess : kFailure;
}

}  // namespace heddle::cli
