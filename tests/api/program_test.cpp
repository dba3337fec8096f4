// Options, building, linking and binaries.
#include <array>

#include "api/helpers.h"

namespace heddle::test {
namespace {

int valueOf(const std::string& expression, const std::string& options,
            const std::string& prelude = "") {
  const Buffer<int> out(1);
  Program(prelude + "\nkernel void k(global int* out) { *out = " + expression + "; }", options)
      .run("k", {.global = {1}}, out);
  return out.read()[0];
}

Owned<cl_program> compiled(const std::string& source) {
  auto program = programFromSource(source);
  check(clCompileProgram(program, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

Owned<cl_program> linked(const std::vector<cl_program>& inputs, const char* options = nullptr) {
  return create(clLinkProgram, context(), 0, nullptr, options, inputs.size(), inputs.data(),
                nullptr, nullptr);
}

Owned<cl_program> reloaded(cl_program program) {
  std::string bytes(info<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* place = bytes.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
  return programFromBinary(bytes);
}

cl_uint binaryTypeOf(cl_program program) {
  return info<cl_uint>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BINARY_TYPE);
}

TEST(Options, ComeInTheFormsThatProgramsUse) {
  EXPECT_EQ(valueOf("A - B", "  -D   A=50 \n -DB=(3*4)\t-w "), 38);
  EXPECT_EQ(valueOf("sizeof STR(abc)", "-D STR(x)=#x"), 4);
  EXPECT_EQ(valueOf("0 C", "-D C=F(9)F(29)", "#define F(x) + x"), 38);
  EXPECT_EQ(valueOf("SUM + sizeof TEXT + BLANK", R"(-D "SUM=1 + 2" -DTEXT=\"ab\" -DBLANK=' ')"),
            38);
}

TEST(Options, IncludeFoldersMayBeQuoted) {
  const TemporaryFolder folder;
  const auto awkward = folder.path() / "données -w";
  writeFile(awkward / "side.h", "#define SIDE 17\n");
  for (const char* flag : {"-I", "-I "}) {
    EXPECT_EQ(valueOf("SIDE", flag + ('"' + awkward.string() + '"'), "#include \"side.h\""), 17);
  }
}

TEST(Options, InvalidOnesAreNamedInTheLog) {
  for (const std::string option : {"-cl-fast-relaxed", "-cl-std=CL9.9", "-D", "-create-library"}) {
    const auto program = programFromSource(affineSource(3));
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, option.c_str(), nullptr, nullptr),
              CL_INVALID_BUILD_OPTIONS);
    const auto log =
        info<std::string>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
    EXPECT_EQ(countOf(log, option), 1) << log;
  }
  EXPECT_EQ(codeOf([] { Program(affineSource(3), "-I \"open"); }), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(codeOf([] { linked({compiled(affineSource(3))}, "-DX"); }), CL_INVALID_LINKER_OPTIONS);
}

TEST(Program, AFailedBuildHasALogAndCanBeRepeated) {
  const auto program = programFromSource("kernel void k(global int* out) { *out = MISSING; }");
  int notifications = 0;
  const auto count = [](cl_program, void* counter) { ++*static_cast<int*>(counter); };

  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, count, &notifications),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(notifications, 1);
  EXPECT_EQ(info<cl_int>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  EXPECT_GT(countOf(lastMessage(), "MISSING"), 0);
  EXPECT_EQ(codeOfCreate(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);

  EXPECT_EQ(runAffine(Program(program, "-DMISSING=5"), 1), std::vector{5});
  EXPECT_EQ(runAffine(Program(program, "-DMISSING=6"), 1), std::vector{6});
}

TEST(Program, CannotBeRebuiltUnderItsKernels) {
  const Program program(affineSource(3));
  const Kernel kernel = program.kernel("k");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(codeOfCreate(clCreateKernel, program, "other"), CL_INVALID_KERNEL_NAME);
  EXPECT_EQ(runAffine(program), affineValues(3));
}

TEST(Program, ObjectsAndLibrariesLinkAlsoFromTheirBinaries) {
  const auto header = programFromSource("int triple(int x);");
  const auto user = programFromSource(
      "#include \"lib/triple.h\"\n"
      "kernel void k(global int* out) { out[get_global_id(0)] = triple(get_global_id(0)) + 1; }");
  cl_program headers = header;
  const char* names = "lib/triple.h";
  check(clCompileProgram(user, 0, nullptr, nullptr, 1, &headers, &names, nullptr, nullptr));

  const auto object = reloaded(user);
  const auto library =
      reloaded(linked({compiled("int triple(int x) { return 3 * x; }")}, "-create-library"));
  EXPECT_EQ(binaryTypeOf(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(binaryTypeOf(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);

  const auto whole = linked({object, library});
  EXPECT_EQ(runAffine(Program(reloaded(whole))), affineValues(3));
  EXPECT_EQ(codeOf([&] { linked({whole}); }), CL_INVALID_OPERATION);
}

TEST(Program, AFailedLinkStillGivesItsLog) {
  const auto object = compiled("int absent(void); kernel void k(global int* v) { *v = absent(); }");
  cl_program input = object;
  cl_int code = CL_SUCCESS;
  const Owned failed(clLinkProgram(context(), 0, nullptr, "", 1, &input, nullptr, nullptr, &code));

  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  const auto log = info<std::string>(clGetProgramBuildInfo, failed, device(), CL_PROGRAM_BUILD_LOG);
  EXPECT_GT(countOf(log, "absent"), 0);
}

TEST(Program, EachBuildHasItsOwnVariables) {
  const std::string source = "global int total = 5; kernel void k(global int* v) { *v = ++total; }";
  const Program first(source, "-cl-std=CL3.0");
  const Program second(source, "-cl-std=CL3.0");
  EXPECT_EQ(runAffine(first, 1), std::vector{6});
  EXPECT_EQ(runAffine(first, 1), std::vector{7});
  EXPECT_EQ(runAffine(second, 1), std::vector{6});
}

TEST(Binary, FromThisBuildAndCpuStartsNoCompiler) {
  if (ranAlone({"HEDDLE_CACHE=0"})) return;
  const Program program(programFromBinary(runProgram({BUILD_PROGRAM}, affineSource(3)).output));
  EXPECT_EQ(runAffine(program), affineValues(3));
  EXPECT_EQ(countOf(logSoFar(), "started the compiler"), 0);
}

TEST(Binary, FromAnotherCpuIsCompiledAgain) {
  if (ranAlone({"HEDDLE_CACHE=0", kOnLeastInstructionSet})) return;
  const Outcome made = runProgram({BUILD_PROGRAM}, affineSource(3), {"HEDDLE_CPU="});
  EXPECT_EQ(runAffine(Program(programFromBinary(made.output))), affineValues(3));
  EXPECT_EQ(countOf(logSoFar(), "started the compiler"), 1);
}

// The fixtures are never made again: they stand for the binaries that applications have stored.
TEST(Binary, OfFormat1StillRuns) {
  const Program program(programFromBinary(readFile(FIXTURES "/format1-executable.bin")));
  const Buffer<float> values({1, 4, 9, 16});
  const std::array<cl_int, 2> step{10, 100};
  program.run("reverse_roots", {.global = {4}, .local = {4}}, values, Local{16}, step);
  EXPECT_EQ(values.read(), (std::vector<float>{147, 137, 127, 117}));

  const std::array<cl_queue_properties, 3> onDevice{
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  const auto children =
      create(clCreateCommandQueueWithProperties, context(), device(), onDevice.data());
  const Buffer<int> out(64);
  program.run("parent", {.global = {1}}, out);
  EXPECT_EQ(out.read(), affineValues(3));
}

TEST(Binary, OfFormat1StillLinks) {
  const auto object = programFromBinary(readFile(FIXTURES "/format1-object.bin"));
  const auto library = programFromBinary(readFile(FIXTURES "/format1-library.bin"));
  EXPECT_EQ(runAffine(Program(reloaded(linked({object, library})))), affineValues(3));
}

TEST(Binary, LeavesUncalledFunctionsOutOfItsBinary) {
  const Program program(R"(
      int neverCalledInner(int x) { return x * x; }
      int neverCalledOuter(int x) { return neverCalledInner(x) + 1; }
      int calledOnce(int x) { return x + 7; }
      kernel void k(global int* x) { *x = calledOnce(*x); })");
  const std::string binary = program.binary();
  EXPECT_NE(binary.find("calledOnce"), std::string::npos);
  EXPECT_EQ(binary.find("neverCalled"), std::string::npos);
}

TEST(Binary, AnyDamageIsRefusedWithAReason) {
  const std::string binary = Program(affineSource(3)).binary();
  for (std::size_t at = 1; at < binary.size(); at += at < 40 ? 1 : 97) {
    std::string altered = binary;
    altered[at] ^= 0x10;
    ASSERT_EQ(codeOf([&] { programFromBinary(altered); }), CL_INVALID_BINARY) << at;
    ASSERT_EQ(codeOf([&] { programFromBinary(binary.substr(0, at)); }), CL_INVALID_BINARY) << at;
  }
  EXPECT_EQ(countOf(lastMessage(), "truncated"), 1);
  EXPECT_EQ(codeOf([] { programFromBinary(readFile(BUILD_PROGRAM)); }), CL_INVALID_BINARY);
  EXPECT_EQ(countOf(lastMessage(), "not made by Heddle"), 1);
}

// Long enough for its code to be generated in several pieces.
TEST(Program, ManyKernelsShareTheirVariables) {
  constexpr int kKernels = 4;
  constexpr int kSteps = 50;
  std::string source = R"(
      constant uint table[4] = {3, 5, 7, 11};
      static global uint total;
      #define STEP x = x * table[x >> 3 & 3] + (x >> 7);
      #define TEN STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
      #define KERNEL(name) kernel void name(global uint* values) { \
        uint x = values[get_global_id(0)] + total;                 \
        TEN TEN TEN TEN TEN                                        \
        values[get_global_id(0)] = total = x + (exp((double)(x & 1)) > 2); }
      )";
  for (int index = 0; index < kKernels; ++index) {
    source += "KERNEL(k" + std::to_string(index) + ")\n";
  }
  const Program program(source, "-cl-std=CL3.0");

  const Buffer<cl_uint> value(std::vector<cl_uint>{1});
  cl_uint expected = 1;
  for (int index = 0; index < kKernels; ++index) {
    program.run("k" + std::to_string(index), {.global = {1}}, value);
    if (index > 0) expected *= 2;
    for (int step = 0; step < kSteps; ++step) {
      expected = (expected * std::array{3U, 5U, 7U, 11U}[expected >> 3 & 3]) + (expected >> 7);
    }
    expected += expected & 1;
  }
  EXPECT_EQ(value.read().front(), expected);
}

}  // namespace
}  // namespace heddle::test
