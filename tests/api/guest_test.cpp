// The library lives in another program's process, and must not be why that goes wrong.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <thread>

#include "api/helpers.h"

// After the others, which choose the version of the headers.
#include <CL/cl_icd.h>

namespace heddle::test {
namespace {

// Lowers a limit of the process for as long as it lives.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &saved_);
    const rlimit lowered{value, saved_.rlim_max};
    setrlimit(resource, &lowered);
  }
  Limit(const Limit&) = delete;
  ~Limit() { setrlimit(resource_, &saved_); }

 private:
  int resource_;
  rlimit saved_{};
};

std::size_t addressSpaceInUse() {
  return std::stoul(readFile("/proc/self/statm")) * getpagesize();
}

std::vector<void (*)(int)> signalHandlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // The C library keeps two signals for its threads.
    if (signal <= SIGSYS || signal >= SIGRTMIN) handlers.push_back(action.sa_handler);
  }
  return handlers;
}

bool areAllWorkersAsleep() {
  return std::ranges::all_of(filesIn("/proc/self/task"), [](const std::filesystem::path& task) {
    if (!readFile(task / "comm").starts_with("heddle")) return true;
    const std::string before = readFile(task / "status");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const auto switches = [](const std::string& text) {
      return text.substr(text.find("voluntary"));
    };
    return countOf(before, "(sleeping)") == 1 &&
           switches(before) == switches(readFile(task / "status"));
  });
}

// Builds and runs a kernel on a copy of the library, without the loader.
int resultFromCopy(void* library, const char* source) {
  const auto list =
      reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(dlsym(library, "clIcdGetPlatformIDsKHR"));
  cl_platform_id other = nullptr;
  check(list(1, &other, nullptr));
  EXPECT_NE(other, platform());

  // The loader's functions dispatch by the handle, whichever library it comes from.
  cl_device_id cpu = nullptr;
  const cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(other);
  check(table.clGetDeviceIDs(other, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
  const auto own = create(table.clCreateContext, nullptr, 1, &cpu, nullptr, nullptr);
  const auto target = create(clCreateCommandQueue, own, cpu, 0);
  const auto program = create(clCreateProgramWithSource, own, 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));

  int result = 0;
  const auto out = create(clCreateBuffer, own, CL_MEM_USE_HOST_PTR, sizeof result, &result);
  const Kernel kernel(program, "k");
  EXPECT_EQ(codeOf([&] { kernel.set(Buffer<int>(1)); }), CL_INVALID_MEM_OBJECT);
  check(waitFor(kernel.set(out).enqueue({.global = {1}}, target)));
  return result;
}

TEST(Guest, NeedsOnlyTheCLibraryAndExportsOnlyItsEntryPoints) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need more";
  const std::string needed = runProgram({"readelf", "--dynamic", LIBRARY}).output;
  EXPECT_EQ(countOf(needed, "[libc.so.6]"), 1);
  EXPECT_EQ(countOf(needed, "(NEEDED)"), 1 + countOf(needed, "[libm.so.6]")) << needed;
  EXPECT_EQ(runProgram({"nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY}).output,
            "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n");
}

TEST(Guest, PrintsNothingAndLeavesSignalsAlone) {
  if (ranAlone({"HEDDLE_LOG=", "HEDDLE_CACHE=0"})) return;
  const auto before = signalHandlers();
  EXPECT_TRUE(affineWorks(3, 100'000));
  EXPECT_EQ(codeOf([] { Program("not a program"); }), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(signalHandlers(), before);
  EXPECT_EQ(logSoFar(), "");
}

TEST(Guest, StartsNoThreadBeforeACommandAndSleepsAfterIt) {
  if (ranAlone({"HEDDLE_THREADS=4"})) return;
  const std::size_t threads = filesIn("/proc/self/task").size();
  const Program program(affineSource(3));
  EXPECT_EQ(filesIn("/proc/self/task").size(), threads);

  EXPECT_TRUE(runAffine(program, 100'000) == affineValues(3, 100'000));
  while (!areAllWorkersAsleep()) {
  }
}

TEST(Guest, BothSidesOfAForkKeepWorking) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers allow no threads after a fork";
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  const Program program(affineSource(3));
  EXPECT_TRUE(runAffine(program, 100'000) == affineValues(3, 100'000));

  const pid_t child = fork();
  const bool works =
      affineWorks(child == 0 ? 4 : 5, 100'000) && runAffine(program) == affineValues(3);
  if (child == 0) _exit(works ? 0 : 1);

  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(works);
}

TEST(Guest, TheChildOfAForkDoesNotWaitForItsParentsCommands) {
  if (ranAlone()) return;
  const auto gate = create(clCreateUserEvent, context());
  const auto blocked = marker(queue(), {gate});

  const pid_t child = fork();
  if (child == 0) {
    _exit(clFinish(queue()) == CL_OUT_OF_RESOURCES && waitFor(blocked) != CL_SUCCESS ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(waitFor(blocked), CL_SUCCESS);
}

TEST(Guest, TheApplicationMayExitWithWorkInFlight) {
  if (ranAlone({"ASAN_OPTIONS=detect_leaks=0"})) return;
  const Program program("kernel void k(volatile global int* flag) { while (*flag == 0) {} }");
  const Buffer<int> flag(1);
  const auto gate = create(clCreateUserEvent, context());
  const auto endless = program.kernel("k").set(flag).enqueue({.global = {1000}});
  marker(queue(), {gate});

  while (statusOf(endless) != CL_RUNNING) {
    std::this_thread::yield();
  }
  std::exit(0);
}

TEST(Guest, ExitHandlersMayUseOpenCl) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  // Registered before the first use, so it runs after any handler of the library's own.
  std::atexit([] {
    const auto own = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr);
    const auto target = create(clCreateCommandQueue, own, rootDevice(), 0);
    const char* source = "kernel void k(global int* out) { *out = 42; }";
    const auto program = create(clCreateProgramWithSource, own, 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));

    int result = 0;
    const auto out = create(clCreateBuffer, own, CL_MEM_USE_HOST_PTR, sizeof result, &result);
    check(waitFor(Kernel(program, "k").set(out).enqueue({.global = {1}}, target)));
    if (result != 42) _exit(1);
  });
  EXPECT_TRUE(affineWorks(3));
}

TEST(Guest, TheApplicationMayCloseAndReuseEveryDescriptor) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  const Program earlier(affineSource(3));
  closefrom(3);

  const TemporaryFolder folder;
  const auto path = folder.path() / "own";
  std::vector<int> descriptors(16);
  std::ranges::generate(descriptors, [&] { return open(path.c_str(), O_RDWR | O_CREAT, 0600); });

  EXPECT_TRUE(affineWorks(4));
  EXPECT_EQ(runAffine(earlier), affineValues(3));
  EXPECT_EQ(readFile(path), "");
  for (const int descriptor : descriptors) {
    EXPECT_EQ(close(descriptor), 0);
  }
}

TEST(Guest, ACopyFromAnotherFolderWorksBesideItAndMayBeUnloaded) {
  if (ranAlone({"HEDDLE_CACHE=0", "ASAN_OPTIONS=detect_odr_violation=0"})) return;
  const TemporaryFolder folder;
  const std::filesystem::path original = LIBRARY;
  const auto copy = folder.path() / original.filename();
  std::filesystem::copy_file(original, copy);
  std::filesystem::create_directory_symlink(original.parent_path() / "heddle",
                                            folder.path() / "heddle");
  const Program ours(affineSource(3));

  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(copy.c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr);
    EXPECT_EQ(resultFromCopy(library, "kernel void k(global int* out) { *out = 42; }"), 42);
    dlclose(library);
    EXPECT_EQ(runAffine(ours), affineValues(3));
  }
  EXPECT_EQ(countOf(logSoFar(), "started the compiler"), 2);
}

TEST(Guest, FloatingPointModesStayOnTheirOwnSide) {
  const std::string source = "kernel void k(global float* v) { v[0] = v[1] * v[2]; v[3] /= v[4]; }";
  const Kernel exact = Program(source).kernel("k");
  const Kernel flushing = Program(source, "-cl-denorms-are-zero").kernel("k");

  std::fesetround(FE_TOWARDZERO);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const std::uint64_t before = floatingPointState();
  // Repeated, so that launches come to run on this thread.
  std::vector<std::vector<float>> results;
  for (int round = 0; round < 10; ++round) {
    const Buffer<float> values({0, 0x1p-70F, 0x1p-70F, 1, 3});
    const Buffer<float> zeros(5);
    flushing.set(zeros).run({.global = {1}});
    exact.set(values).run({.global = {1}});
    results.push_back(values.read());
  }
  const std::uint64_t after = floatingPointState();
  std::fesetenv(FE_DFL_ENV);

  EXPECT_EQ(after, before);
  for (const std::vector<float>& values : results) {
    EXPECT_EQ(values[0], 0x1p-140F);
    EXPECT_EQ(values[3], 1.0F / 3);
  }
}

TEST(Guest, TheLibrarysOwnArithmeticTrapsNowhere) {
  if (ranAlone({"HEDDLE_SPECIALIZE=eager"})) return;
  // Opening and building use std::filesystem, whose lists grow by an inexact factor.
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  const Buffer<int> out(1000);
  const Kernel kernel = Program(affineSource(3)).kernel("k").set(out);

  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INEXACT);
  const std::uint64_t before = floatingPointState();
  for (const std::size_t items : {0, 999, 999, 0, 7}) {
    kernel.run({.global = {items}});
  }

  cl_uint formats = 0;
  check(clGetSupportedImageFormats(context(), 0, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &formats));
  const cl_image_format format{CL_sRGBA, CL_UNORM_INT8};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
  const auto image = create(clCreateImage, context(), CL_MEM_READ_ONLY, &format, &shape, nullptr);
  const std::array color{0.3F, -1.0F, 1e38F, 0.7F};
  const std::array<std::size_t, 3> origin{0, 0, 0};
  const std::array<std::size_t, 3> region{1, 1, 1};
  check(clEnqueueFillImage(queue(), image, color.data(), origin.data(), region.data(), 0, nullptr,
                           nullptr));
  check(clFinish(queue()));

  const std::uint64_t after = floatingPointState();
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(after, before);
}

TEST(Guest, AThreadWithASmallStackMayLaunch) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need large stacks";
  const Program program(R"(
      kernel void k(global int* out) {
        int table[1500];
        for (int i = 0; i < 1500; ++i) table[i] = i * out[1];
        out[0] = table[out[2]];
      })");
  const Buffer<int> out({0, 3, 1000});
  Kernel kernel = program.kernel("k").set(out);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 10);
  const auto launch = [](void* held) -> void* {
    for (int round = 0; round < 10; ++round) {
      static_cast<Kernel*>(held)->run({.global = {1}});
    }
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, launch, &kernel), 0);
  pthread_join(thread, nullptr);
  EXPECT_EQ(out.read()[0], 3000);
}

TEST(Exhaustion, OfDescriptorsOrFileSizeFailsOneBuild) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need descriptors of their own";
  if (ranAlone({"HEDDLE_CACHE=0", "HEDDLE_LOG="})) return;
  const auto program = programFromSource(affineSource(3));

  for (const int resource : {RLIMIT_NOFILE, RLIMIT_NOFILE, RLIMIT_FSIZE}) {
    const cl_int code = [&] {
      const Limit limit(resource, 3);
      return clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    }();
    EXPECT_EQ(code, CL_OUT_OF_RESOURCES);
    EXPECT_EQ(runAffine(Program(program)), affineValues(3));
  }
}

TEST(Exhaustion, OfTheDevicesMemoryIsAnErrorAndNotAPromise) {
  // Nothing touches these buffers, so they take no memory.
  const auto third =
      info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_SIZE) / 3 + 4096;
  const auto first = create(clCreateBuffer, context(), 0, third, nullptr);
  auto second = create(clCreateBuffer, context(), 0, third, nullptr);
  EXPECT_EQ(codeOfCreate(clCreateBuffer, context(), 0, third, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);

  second = {};
  EXPECT_EQ(codeOfCreate(clCreateBuffer, context(), 0, third, nullptr), CL_SUCCESS);
}

TEST(Exhaustion, OfMemoryOrThreadsLeavesObjectsUsable) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need the address space";
  if (ranAlone({"HEDDLE_LOG="})) return;
  const Buffer<int> out(64);
  const Kernel kernel = Program(affineSource(3)).kernel("k").set(out);
  {
    // Too little for the stack of a thread.
    const Limit limit(RLIMIT_AS, addressSpaceInUse() + (1 << 20));
    EXPECT_EQ(codeOfCreate(clCreateBuffer, context(), 0, 64 << 20, nullptr),
              CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_EQ(clSVMAlloc(context(), 0, 64 << 20, 0), nullptr);
    EXPECT_EQ(clEnqueueTask(queue(), kernel, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
  }

  const auto gate = create(clCreateUserEvent, context());
  marker(queue(), {gate});
  cl_int code = CL_SUCCESS;
  {
    const Limit limit(RLIMIT_AS, addressSpaceInUse() + (1 << 20));
    while (code == CL_SUCCESS) {
      code = clEnqueueTask(queue(), kernel, 0, nullptr, nullptr);
    }
  }
  EXPECT_EQ(code, CL_OUT_OF_HOST_MEMORY);

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  kernel.run({.global = {64}});
  EXPECT_EQ(out.read(), affineValues(3));
}

TEST(Exhaustion, OfMemoryIsAnErrorInAThreadsFirstCall) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need the address space";
  if (ranAlone({"HEDDLE_LOG="})) return;
  const Buffer<int> out(64);
  const Kernel kernel = Program(affineSource(3)).kernel("k").set(out);
  cl_command_queue target = queue();

  cl_int code = CL_SUCCESS;
  std::jthread([&] {
    // Without an arena of its own yet, this thread can allocate nothing at all.
    const Limit limit(RLIMIT_AS, 0);
    code = clEnqueueTask(target, kernel, 0, nullptr, nullptr);
  }).join();
  EXPECT_EQ(code, CL_OUT_OF_HOST_MEMORY);

  kernel.run({.global = {64}});
  EXPECT_EQ(out.read(), affineValues(3));
}

}  // namespace
}  // namespace heddle::test
