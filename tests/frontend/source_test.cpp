#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "sources.h"

namespace heddle::test {
namespace {

using testing::HasSubstr;

TEST(Source, ComesInEveryVersion) {
  EXPECT_EQ(valueOf("", "__OPENCL_C_VERSION__"), 120);
  for (const auto& [name, number] :
       {std::pair{"1.0", 100}, {"1.1", 110}, {"2.0", 200}, {"3.0", 300}, {"3.1", 310}}) {
    EXPECT_EQ(valueOf("", "__OPENCL_C_VERSION__", std::string("-Werror -cl-std=CL") + name),
              number);
  }
  EXPECT_EQ(valueOf("", "CL_VERSION_3_1 + cl_khr_fp64 + __opencl_c_pipes", "-cl-std=CL3.1"), 312);
}

TEST(Source, MayBeSavedInAnyCommonWay) {
  EXPECT_EQ(valueOf("\xEF\xBB\xBF#define TWICE(x) \\\r\n  (2 * (x))\r\n// gr\xF6\xDF"
                    "e\r\n/* \xB5m */",
                    "TWICE(4)", "-Werror"),
            8);
}

TEST(Source, KeepsOldWarningsAsWarnings) {
  const std::string sloppy = R"(
    int first(constant int* values) { return *values; }
    constant int2 pair = (int2)(5, 6);
    constant implicit = 2;
    int truncated(global int* p) { int bits = p; return bits & 1; })";
  EXPECT_EQ(valueOf(sloppy, "first(&pair) * implicit + truncated(out)"), 10);
  EXPECT_THAT(logOfFailure(sloppy, "-Werror"), HasSubstr("-Wint-conversion"));
}

TEST(Source, HasFloatLiteralsWhileDoublesAreDisabled) {
  EXPECT_EQ(valueOf(R"(
    #pragma OPENCL EXTENSION cl_khr_fp64 : disable
    int scaled(float16 v) { return (v * 22.5).s3 + sizeof(1.0); }
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable)",
                    "scaled((float16)(2)) * 10 + sizeof(1.0)"),
            498);
}

TEST(Source, KeepsDoubleLiteralsIfItUsesDoublesAllTheSame) {
  const std::string header = R"(
    typedef double real;
    #pragma OPENCL EXTENSION cl_khr_fp64 : disable
    real third(void) { return 1.0 / 3.0; })";
  EXPECT_EQ(valueOf(header, "third() * 3e9"), 1000000000);
  EXPECT_EQ(valueOf(header, "((float2)(2) * 22.5).x"), 45);
}

TEST(Source, MayOverloadOrHideABuiltinThatClangDoesNotKnow) {
  const std::string overload =
      "__attribute__((overloadable)) int work_group_reduce_or(bool x) { return 1; }";
  EXPECT_EQ(valueOf(overload, "work_group_reduce_or(6) * 10 + work_group_reduce_or((bool)6)"), 61);
  const std::string plain = "int work_group_reduce_or(int x) { return 2; }";
  EXPECT_EQ(valueOf(plain, "work_group_reduce_or(6) * 10 + work_group_reduce_xor(5)"), 25);
}

TEST(Source, AssignsToASubscriptOfASwizzle) {
  const std::string function = R"(
    int digits(int one) {
      int8 v = 0;
      (&v)->odd[one] = 7;
      v.hi.wx[one] = 5;
      v.s01[0] = v.odd[one] + 1;
      return v.s0 * 1000 + v.s2 * 100 + v.s3 * 10 + v.s4;
    })";
  EXPECT_EQ(valueOf(function, "digits(get_global_size(0))"), 8075);

  const std::string initializers = R"(
    struct Member { int4 v = 0; int w = (v.odd[1] = 9, v.w); };
    int last(void) { Member members[3] = {}; return members[2].w; }
    global int4 v;
    global int w = (v.odd[1] = 4, v.w);)";
  EXPECT_EQ(valueOf(initializers, "last() * 10 + w", "-cl-std=CLC++2021"), 94);
}

TEST(Source, NeedsNoExternalDefinitionOfAnInlineFunction) {
  const std::string functions = R"(
    inline int three(void) { return 3; }
    inline __attribute__((noinline)) int four(void) { return 4; })";
  EXPECT_EQ(valueOf(functions, "three() + four()"), 7);
  EXPECT_EQ(valueOf(functions, "three() + four()", "-cl-opt-disable"), 7);
}

TEST(Source, NamesAnArrayOfEventsThatClangCannotInitialize) {
  EXPECT_THAT(logOfFailure("kernel void k() { event_t copies[2] = {0}; }"),
              HasSubstr("each element of 'copies' needs a cast"));
}

TEST(Source, KeepsBuiltInsBesideFunctionsFromANamespace) {
  const std::string own = "{ struct Fixed { Fixed(int) {} }; int sqrt(Fixed) { return 1; } }";
  for (const std::string& source :
       {"namespace own " + own + " using own::sqrt;", "inline namespace own " + own}) {
    EXPECT_EQ(valueOf(source, "10 * sqrt(2.25f) + sqrt(own::Fixed(0))", "-cl-std=CLC++"), 16)
        << source;
  }
}

TEST(Source, ChoosesBetweenAReferenceAndAVariable) {
  const std::string source = R"(
    int f(int& other, int i) {
      int own[4] = {};
      (i != 0 ? own[i & 3] : other) = 5;
      const int value = i > 5 ? other : (i, i < 0 ? other : own[1]);
      return 10 * value + static_cast<const int&>(own[0]) + other;
    })";
  EXPECT_EQ(valueOf(source, "f(*out, *out + 1)", "-cl-std=CLC++"), 50);
  EXPECT_EQ(valueOf(source, "f(*out, *out)", "-cl-std=CLC++"), 5);
}

TEST(Source, LinksAChoiceBetweenAMemberAndAVariable) {
  const auto first = compiled(R"(
    struct Pair { int x, y[3]; };
    struct Holder {
      Pair pair;
      float value;
      friend int pick(Holder& holder, bool isOwn) {
        Pair own{1, {2, 3, 4}};
        float zero = 0;
        (isOwn ? own : holder.pair).y[1] += 10;
        const Pair copy = isOwn ? own : holder.pair;
        return copy.y[1] + as_int(isOwn ? zero : holder.value);
      }
    };
    int both(int i) {
      Holder holder{{5, {6, 7, 8}}, 0};
      return 100 * pick(holder, i == 0) + pick(holder, i != 0);
    })",
                              "-cl-std=CLC++");
  const auto second = compiled(
      "int both(int); kernel void k(global int* out) { *out = both(*out); }", "-cl-std=CLC++");
  EXPECT_EQ(valueOfLinked(first, second), 1317);
}

TEST(Source, ReadsThroughACastReference) {
  const std::string source = R"(
    int low(int word) { return reinterpret_cast<short&>(word); }
    int exponent(float x) { return reinterpret_cast<int&>(x) >> 23; }
    int choose(volatile int& a, int& b, int c) { return c == 1 ? a : (c == 2 ? b : c); })";
  EXPECT_EQ(valueOf(source, "low(65540)", "-cl-std=CLC++"), 4);
  EXPECT_EQ(valueOf(source, "exponent(2)", "-cl-std=CLC++"), 128);
  EXPECT_EQ(valueOf(source, "choose(*out, *out, *out + 7)", "-cl-std=CLC++"), 7);
}

TEST(Source, MayOverloadBuiltIns) {
  const std::string overloads = R"(
    typedef struct { float re, im; } Complex;
    __attribute__((overloadable)) float fabs(Complex z) { return fabs(z.re) + fabs(z.im); }
    __attribute__((overloadable)) int abs_diff(Complex z) { return 0; }
    __attribute__((overloadable)) int max(int a, int b) { return 100; }
    Complex z(void) { Complex z = {-1, -2}; return z; })";
  for (const char* options : {"", "-cl-std=CLC++2021"}) {
    EXPECT_EQ(
        valueOf(overloads,
                "fabs(z()) + fabs((float2)(-4)).y + abs_diff(1, 11) + max(1, 2) + max(1e3f, 2.f)",
                options),
        1117);
  }
}

TEST(Source, MayNameFunctionsAndKernelsLikeBuiltIns) {
  const std::string namesakes = R"(
    float length(float x, float y);
    float length(float x, float y) { return 100 * length((float2)(x, y)); }
    kernel void dot(global float2* v) { v->x = dot(v[0], v[1]); })";
  const std::string calls = "rint(length(3, 4) + length(-20.f) + dot((float2)(1), (float2)(3)))";
  EXPECT_EQ(valueOf(namesakes, calls, "-Werror"), 526);
  EXPECT_EQ(valueOf(namesakes, calls, "-Werror -cl-std=CL3.0"), 526);

  // No overload fits these arguments best.
  EXPECT_EQ(valueOf("int pow(int x, int y) { return 77; }", "pow(2u, 3u)"), 77);
}

TEST(Source, OwnsTheNamesOfExtensionsThatItDefines) {
  const std::string own = R"(
    uint bit_reverse(uint x) { return x + 1; }
    float sub_group_reduce_add(float x) { return x + 10; })";
  EXPECT_EQ(
      valueOf(own, "bit_reverse(get_global_id(0)) + bit_reverse(2) + sub_group_reduce_add(5)"), 19);
}

TEST(Source, KnowsTheLargestGlobalVariable) {
  std::size_t size = 0;
  clGetDeviceInfo(device(), CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof size, &size, nullptr);
  EXPECT_EQ(valueOf("", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", "-cl-std=CL2.0"), size);
}

TEST(Source, MayHoldEmptyAssembly) {
  const std::string functions = R"(
    int opaque(int x, float y) {
      int z = 100;
      __asm__ volatile("");
      __asm__ volatile("" : "+m"(z) : "r"(x) : "memory");
      __asm__("" : "+r"(y), "+r"(x));
      __asm__(" " : "=r"(z) : "0"(z + x));
      __asm__("" : "=g"(x) : "0"(z));
      __asm__("" : "+g"(x));
      return x + 10 * y;
    })";
  EXPECT_EQ(valueOf(functions, "opaque(*out + 3, 2)"), 123);
  EXPECT_THAT(logOfFailure("kernel void k() { __asm__ volatile(\"nop\"); }"),
              HasSubstr("assembly"));
}

TEST(Source, MayCopyAProgramScopeSampler) {
  const std::string source = R"(
      const sampler_t clamps = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      constant sampler_t borders = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      kernel void k(global int* out, read_only image2d_t image) {
        const sampler_t copy = clamps;
        const int2 outside = (int2)(5, 0);
        out[0] = read_imagei(image, copy, outside).x;
        out[1] = read_imagei(image, out[1] ? clamps : borders, outside).x;
      })";
  cl_int pixel = 7;
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc description{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
  const auto image =
      create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &description, &pixel);
  for (const char* options : {"", "-g"}) {
    const Buffer<int> out(2);
    Program(source, options).run("k", {.global = {1}}, out, image);
    EXPECT_THAT(out.read(), testing::ElementsAre(7, 0)) << options;
  }

  const Buffer<int> out(2);
  Program(R"(
      extern constant sampler_t borders;
      kernel void k(global int* out, read_only image2d_t image) {
        const sampler_t clamps = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        out[0] = ^{ return read_imagei(image, clamps, (int2)(5, 0)).x; }();
        out[1] = read_imagei(image, borders, (int2)(5, 0)).x;
      }
      constant sampler_t borders = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;)",
          "-cl-std=CL2.0")
      .run("k", {.global = {1}}, out, image);
  EXPECT_THAT(out.read(), testing::ElementsAre(7, 0));
}

TEST(Source, MayRecurWhereThatIsALoop) {
  const std::string functions = R"(
    int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
    int factorial(int n) { if (n < 2) return 1; return n * factorial(n - 1); }
    int isOdd(int n);
    int isEven(int n) { return n == 0 ? 1 : isOdd(n - 1); }
    int isOdd(int n) { return n == 0 ? 0 : isEven(n - 1); })";
  const std::string calls = "gcd(*out + 18, 24) + factorial(*out + 5) + 1000 * isOdd(*out + 99999)";
  for (const char* options : {"", "-g", "-cl-opt-disable"}) {
    EXPECT_EQ(valueOf(functions, calls, options), 1126) << options;
  }
  EXPECT_THAT(logOfFailure(R"(
    int tree(int n) { return n < 2 ? n : tree(n - 1) - tree(n - 2); }
    kernel void k(global int* out) { *out = tree(*out); })"),
              HasSubstr("recursive"));
}

TEST(Source, MayEnableEachExtensionOfTheDeviceWithoutAWarning) {
  std::istringstream names(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS));
  std::string pragmas;
  for (std::string name; names >> name;) {
    pragmas += "#pragma OPENCL EXTENSION " + name + " : enable\n";
  }
  EXPECT_EQ(valueOf(pragmas, "sub_group_reduce_add(2) + get_sub_group_size()", "-Werror"), 3);
  EXPECT_THAT(logOfFailure(pragmas + "#pragma OPENCL EXTENSION cl_none : enable", "-Werror"),
              HasSubstr("cl_none"));
}

TEST(Source, TakesTheOptionsOfIntelsRuntime) {
  const std::string untidy = "int one(void) { int unused; return 1; }";
  EXPECT_THAT(logOfFailure(untidy, "-Wall -Werror"), HasSubstr("unused variable"));
  EXPECT_EQ(
      valueOf(untidy, "one()",
              "-Wall -Wextra -Werror -Wno-unused-variable -Wno-such-thing -gline-tables-only"),
      1);
  EXPECT_EQ(valueOf("", "__OPENCL_C_VERSION__", "-x cl"), 120);
  EXPECT_EQ(valueOf("", "__OPENCL_CPP_VERSION__", "-x clc++"), 100);
  EXPECT_EQ(valueOf("", "__OPENCL_CPP_VERSION__", "-x clc++ -cl-std=CL3.0"), 202100);
}

TEST(Source, LooksForHeadersInTheOrderOfACCompiler) {
  namespace fs = std::filesystem;
  const fs::path home = fs::current_path();
  const fs::path folder = testing::TempDir() + "heddle headers " + std::to_string(getpid());
  fs::create_directories(folder / "include");
  fs::current_path(folder);
  std::ofstream("value.h") << "#define VALUE 1";
  std::ofstream("include/value.h") << "#define VALUE 2";

  EXPECT_EQ(valueOf("#include \"value.h\"", "VALUE", "-I include"), 1);
  EXPECT_EQ(valueOf("#include <value.h>", "VALUE", "-I include"), 2);
  EXPECT_EQ(valueOf("#include <value.h>", "VALUE"), 1);

  const auto header = programFromSource("#pragma once\nenum { inMemory };");
  const auto object =
      programFromSource("#include <value.h>\nconstant int x = inMemory;\n#include \"value.h\"");
  cl_program handle = header;
  const char* name = "value.h";
  EXPECT_EQ(clCompileProgram(object, 0, nullptr, "-I include", 1, &handle, &name, nullptr, nullptr),
            CL_SUCCESS)
      << lastMessage();

  fs::current_path(home);
  fs::remove_all(folder);
}

TEST(Source, MayNestDeeplyUpToALimit) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "9" + std::string(depth, ')');
  };
  EXPECT_EQ(valueOf("", nested(4000)), 9);
  EXPECT_THAT(logOfFailure("constant int x = " + nested(5000) + ";"),
              HasSubstr("exceeded maximum of 4096"));
}

TEST(Source, CannotIncludeWhatNeverEnds) {
  EXPECT_THAT(logOfFailure("#include \"/dev/zero\""), HasSubstr("/dev/zero"));
}

TEST(Source, FindsHeadersInMemory) {
  const auto outer = programFromSource("#include \"inner.h\"\n#define VALUE (INNER + 1)");
  const auto inner = programFromSource("#define INNER 40");
  const auto hidden = programFromSource("#error the first of two with one name wins");
  const std::array headers{outer.get(), inner.get(), hidden.get()};
  std::array names{"lib/outer.h", "lib/inner.h", "lib/inner.h"};

  const auto object =
      programFromSource("#include <lib/outer.h>\nkernel void k(global int* out) { *out = VALUE; }");
  check(clCompileProgram(object, 0, nullptr, "", headers.size(), headers.data(), names.data(),
                         nullptr, nullptr));
  cl_program input = object;
  const auto linked = create(clLinkProgram, context(), 0, nullptr, "", 1, &input, nullptr, nullptr);

  const Buffer<int> out(1);
  Kernel(linked, "k").set(out).run({.global = {1}});
  EXPECT_EQ(out.read()[0], 41);
}

TEST(Source, KeepsFastMathOutOfAPreciseObject) {
  const auto precise = compiled("int g(int i) { return as_float(0x7fc00000 + i) < i ? 5 : 7; }");
  const auto relaxed = compiled("int g(int); kernel void k(global int* out) { *out = g(*out); }",
                                "-cl-fast-relaxed-math");
  EXPECT_EQ(valueOfLinked(precise, relaxed), 7);

  const auto first = compiled("int f(float x) { return isnan(x); }", "-cl-fast-relaxed-math");
  const auto second =
      compiled("kernel void k(global int* out) { *out = isnan(as_float(0x7fc00000 + *out)); }");
  EXPECT_EQ(valueOfLinked(first, second), 1);
}

TEST(Source, InitializesAnInlineVariableOnceForAllObjects) {
  const std::string shared = R"(
    inline int calls = 0;
    inline int next() { return ++calls; }
    inline int first = next();
    int other();)";
  const auto one = compiled(shared + "int other() { return first; }", "-cl-std=CLC++2021");
  const auto two = compiled(shared + "kernel void k(global int* out) { *out = calls + other(); }",
                            "-cl-std=CLC++2021");
  EXPECT_EQ(valueOfLinked(one, two), 2);
}

TEST(Source, KeepsBlocksOfOneNameApart) {
  const std::string shared = R"(
    static void (^const named)(void) = ^{};
    static int limit(void) { return get_kernel_work_group_size(^{}) == get_kernel_work_group_size(named); }
    int other(void);)";
  const auto first = compiled(shared + "int other(void) { return limit(); }", "-cl-std=CL2.0");
  const auto second = compiled(
      shared + "kernel void k(global int* out) { *out = limit() + other(); }", "-cl-std=CL2.0");
  EXPECT_EQ(valueOfLinked(first, second), 2);
}

TEST(Source, KeepsInlineDefinitionsOfOneNameApart) {
  const auto first =
      compiled("inline int own(void) { return 1; } int other(void) { return own(); }");
  const auto second = compiled(R"(
    inline int own(void) { return 20; }
    int other(void);
    inline kernel void k(global int* out) { *out = own() + other(); })");
  EXPECT_EQ(valueOfLinked(first, second), 21);
}

TEST(Source, FailsToLinkWithTwoDefinitions) {
  const auto object = compiled("int twin(void) { return 1; }");
  const std::array inputs{object.get(), object.get()};
  cl_int code = 0;
  const Owned failed(
      clLinkProgram(context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr, &code));
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  EXPECT_THAT(lastMessage(), HasSubstr("twin"));
}

TEST(Source, RefusesAConstantThatClangFoldsWrongly) {
  for (const std::string use : {"enum { kTrue = TRUTH };", "int array[TRUTH + 3];",
                                "void g() { constexpr int truth = TRUTH; char array[truth + 2]; }",
                                "template <int n> void f() {} void g() { f<TRUTH>(); }"}) {
    const auto program = programFromSource("#define TRUTH ((int4)1 && (int4)1).x\n" + use);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CLC++2021", nullptr, nullptr),
              CL_BUILD_PROGRAM_FAILURE)
        << use;
    EXPECT_THAT(lastMessage(), HasSubstr("cannot be folded"));
  }
}

TEST(Source, TiesAPointerToANumberInEmptyAssembly) {
  EXPECT_EQ(valueOf(Program(R"(kernel void k(global int* out) {
    ulong address;
    __asm__("" : "=r,r"(address) : "0,0"(out));
    *out = address == (ulong)out;
  })")),
            1);
}

TEST(Source, ListsNoBlockOfAnUncalledFunctionAsAKernel) {
  const Program program(R"(
      void unused(global int* out) {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *out = 1; });
      }
      kernel void k() {})",
                        "-cl-std=CL2.0");
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
}

TEST(Source, MayNestVectorLiterals) {
  std::string value = "*out";
  for (int depth = 0; depth < 40; ++depth) {
    value.insert(0, "((int2)(1 + ").append(", 0)).x");
  }
  EXPECT_EQ(valueOf(Program("kernel void k(global int* out) { *out = " + value + "; }")), 40);
}

TEST(Source, MayPutABlockInParentheses) {
  EXPECT_EQ(valueOf(Program(R"(kernel void k(global int* out) {
    int (^twice)(int) = (^(int x) { return 2 * x; });
    *out = (twice)(3);
  })",
                            "-cl-std=CL2.0")),
            6);
}

TEST(Source, MayGiveAPipeAsAnExpression) {
  for (const char* language : {"-cl-std=CL2.0", "-cl-std=CLC++2021"}) {
    const Program program(R"(
      kernel void fill(global int* out, write_only pipe int few, write_only pipe int many) {
        write_pipe(get_global_id(0) < 5 ? few : many, out);
      }
      kernel void count(global int* out, read_only pipe int few, read_only pipe int many) {
        while (read_pipe((few), out + 2) == 0) ++out[0];
        out[1] = get_pipe_num_packets((many));
        commit_read_pipe((many), reserve_read_pipe(((many)), 1));
      })",
                          language);
    const auto few = create(clCreatePipe, context(), 0, sizeof(int), 64, nullptr);
    const auto many = create(clCreatePipe, context(), 0, sizeof(int), 64, nullptr);
    const Buffer<int> out(3);
    program.run("fill", {.global = {32}}, out, few, many);
    program.run("count", {.global = {1}}, out, few, many);
    EXPECT_THAT(out.read(), testing::ElementsAre(5, 27, 0));
  }
  EXPECT_THAT(
      logOfFailure("void f(write_only pipe int p, int* x) { read_pipe((p), x); }", "-cl-std=CL2.0"),
      HasSubstr("expecting read_only"));
}

TEST(Source, KeepsItsMacrosOutOfThePrelude) {
  EXPECT_EQ(valueOf("", "localWorkSize + format(st) + M_PI",
                    "-Werror -cl-std=CL3.0 -DlocalWorkSize=64 -Dst=1 -Dformat(x)=x -DM_PI=3"),
            68);
}

TEST(Source, MayGiveAnArrayForTheEventOfAnEnqueue) {
  EXPECT_EQ(valueOf(R"(
    int start(queue_t queue) {
      clk_event_t events[1];
      return enqueue_kernel(queue, 0, ndrange_1D(1), 0, NULL, events, ^{});
    })",
                    "1", "-cl-std=CL2.0"),
            1);
}

TEST(Source, MaySetTheFourthOfThreeComponents) {
  EXPECT_EQ(valueOf(R"(
    int digits(int count) {
      int3 v = (int3)(1, 2, 3);
      v.hi.y = 7;
      for (int i = 0; i < count; ++i) v.hi[i] = 9;
      return v.x * 100 + v.y * 10 + v.z;
    })",
                    "digits(*out + 2)"),
            129);
}

}  // namespace
}  // namespace heddle::test
