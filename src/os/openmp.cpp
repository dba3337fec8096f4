#include "os/openmp.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string>

namespace heddle::os {
namespace {

bool isBindingRequested() {
  constexpr std::array kVariables{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                  "KMP_AFFINITY"};
  return std::ranges::any_of(kVariables, [](const char* name) { return getenv(name) != nullptr; });
}

// Python's modules load OpenMP runtimes privately and under changed names, where RTLD_DEFAULT finds
// nothing. So this looks at the names of all loaded libraries.
std::vector<std::string> likelyRuntimes() {
  const auto collect = [](dl_phdr_info* object, std::size_t, void* paths) {
    const std::string_view path = object->dlpi_name;
    if (path.find("omp", path.rfind('/') + 1) == std::string_view::npos) return 0;
    static_cast<std::vector<std::string>*>(paths)->emplace_back(path);
    return 0;
  };
  std::vector<std::string> paths;
  dl_iterate_phdr(collect, &paths);
  return paths;
}

std::vector<std::vector<int>> placesOf(void* runtime) {
  const auto countPlaces = reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
  const auto countCores = reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
  const auto listCores =
      reinterpret_cast<void (*)(int, int*)>(dlsym(runtime, "omp_get_place_proc_ids"));
  if (countPlaces == nullptr || countCores == nullptr || listCores == nullptr) return {};

  std::vector<std::vector<int>> places(countPlaces());
  for (int place = 0; place < std::ssize(places); ++place) {
    places[place].resize(countCores(place));
    listCores(place, places[place].data());
  }
  return places;
}

}  // namespace

std::vector<std::vector<int>> openMpPlaces() {
  if (!isBindingRequested()) return {};

  std::vector<std::vector<int>> places;
  for (const std::string& path : likelyRuntimes()) {
    const std::unique_ptr<void, int (*)(void*)> runtime(
        dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
    if (runtime) std::ranges::move(placesOf(runtime.get()), std::back_inserter(places));
  }
  return places;
}

}  // namespace heddle::os
