// The compiler process by itself, over its socket.
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "protocol/channel.h"
#include "protocol/messages_generated.h"
#include "protocol/version.h"

namespace heddle::protocol {
namespace {

using testing::HasSubstr;

RequestT requestFor(const std::string& source, Goal goal = Goal::Object) {
  RequestT request;
  request.build_id = buildId();
  request.goal = goal;
  request.isa = "sse4.2";
  request.inputs.push_back(std::make_unique<InputT>());
  request.inputs[0]->bytes.assign(source.begin(), source.end());
  return request;
}

class CompilerProcess : public testing::Test {
 protected:
  void SetUp() override {
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
    socket_ = ends[0];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], kCompilerSocket);
    std::string path = HEDDLE_COMPILER;
    const std::array<char*, 2> arguments{path.data()};
    ASSERT_EQ(posix_spawn(&process_, path.c_str(), &actions, nullptr, arguments.data(), nullptr),
              0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
  }

  void TearDown() override {
    close(socket_);
    int status = -1;
    waitpid(process_, &status, 0);
    EXPECT_EQ(status, 0);
  }

  void send(const RequestT& request) const { ASSERT_TRUE(sendMessage(socket_, encode(request))); }
  ReplyT receive() const { return decode<ReplyT>(receiveMessage(socket_).value()).value(); }

  ReplyT ask(const RequestT& request) const {
    send(request);
    return receive();
  }

  int socket_ = -1;
  pid_t process_ = 0;
};

TEST_F(CompilerProcess, RefusesAnotherBuildAndGarbage) {
  RequestT request = requestFor("");
  request.build_id = "0.0.0-other";
  EXPECT_THAT(ask(request).log, HasSubstr("different builds"));

  sendMessage(socket_, Bytes(100, 0xFF));
  EXPECT_THAT(receive().log, HasSubstr("malformed request"));
}

TEST_F(CompilerProcess, AnswersAfterItsStackOverflowsAndGoesOn) {
  for (int round = 0; round < 2; ++round) {
    const ReplyT reply =
        ask(requestFor("int f(int x) { return " + std::string(2'000'000, '~') + "x; }"));
    EXPECT_EQ(reply.status, Status::Failure);
    EXPECT_THAT(reply.log, HasSubstr("nests too deeply"));
    EXPECT_EQ(ask(requestFor("kernel void k() {}")).status, Status::Success);
  }
}

// TearDown would wait for the 2^60 expansions.
TEST_F(CompilerProcess, EndsInTheMiddleOfABuildWhenItsSocketCloses) {
  std::string source = "#define M0\n";
  for (int level = 1; level <= 60; ++level) {
    const std::string below = " M" + std::to_string(level - 1);
    source.append("#define M")
        .append(std::to_string(level))
        .append(below)
        .append(below)
        .append("\n");
  }
  send(requestFor(source + "M60"));
}

TEST_F(CompilerProcess, LaysOutArgumentsAtTheirNaturalAlignment) {
  const ReplyT reply = ask(requestFor(R"(
    typedef struct { char a; double b; } Pair;
    kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
    void k(char c, float3 v, short s, Pair p, local int* l, constant float* restrict t) {})",
                                      Goal::Executable));
  ASSERT_EQ(reply.status, Status::Success) << reply.log;

  const KernelT& kernel = *reply.executable->kernels.at(0);
  std::vector<std::pair<int, int>> places;
  places.reserve(kernel.arguments.size());
  for (const auto& argument : kernel.arguments) {
    places.emplace_back(argument->offset, argument->size);
  }
  EXPECT_EQ(places, (decltype(places){{0, 1}, {16, 16}, {32, 2}, {40, 16}, {56, 8}, {64, 8}}));
  EXPECT_EQ(kernel.arguments_size, 72);
  EXPECT_EQ(kernel.arguments[4]->kind, ArgumentKind::Local);
  EXPECT_EQ(kernel.arguments[5]->address_space, AddressSpace::Constant);
  EXPECT_TRUE(kernel.arguments[5]->is_restrict);
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
}

TEST_F(CompilerProcess, KeepsOptionsInTheIr) {
  RequestT first = requestFor("kernel void k() {}");
  first.options = {"-cl-std=CL3.0", "-cl-denorms-are-zero", "-cl-uniform-work-group-size"};
  RequestT second = requestFor("", Goal::Executable);
  second.inputs[0]->kind = InputKind::Ir;
  second.inputs[0]->bytes = ask(first).ir;

  const ReplyT reply = ask(second);
  ASSERT_EQ(reply.status, Status::Success) << reply.log;
  EXPECT_TRUE(reply.executable->kernels.at(0)->flushes_denormals);
  EXPECT_TRUE(reply.executable->kernels.at(0)->needs_uniform_groups);
}

TEST_F(CompilerProcess, ReportsWhatItFoundAndMissedOnDisk) {
  const std::filesystem::path folder =
      testing::TempDir() + "heddle probes " + std::to_string(getpid());
  std::filesystem::create_directories(folder / "late");
  std::ofstream(folder / "late/value.h") << "int value(void);";

  RequestT request = requestFor("#include \"value.h\"");
  request.directory = folder;
  request.options = {"-Iabsent", "-Ilate"};
  const ReplyT reply = ask(request);
  std::filesystem::remove_all(folder);

  std::map<std::string, bool> probes;
  for (const auto& probe : reply.probes) {
    probes[std::filesystem::path(probe->path).lexically_normal().lexically_relative(folder)] =
        probe->exists;
  }
  EXPECT_EQ(probes,
            (decltype(probes){{"absent", false}, {"late/value.h", true}, {"value.h", false}}));
  EXPECT_TRUE(reply.cacheable);
}

TEST_F(CompilerProcess, KnowsThatTheTimeCannotBeCached) {
  const ReplyT plain = ask(requestFor("constant int line = __LINE__;"));
  EXPECT_TRUE(plain.cacheable);
  EXPECT_TRUE(plain.probes.empty());
  EXPECT_FALSE(ask(requestFor("constant char built[] = __TIME__;")).cacheable);
}

}  // namespace
}  // namespace heddle::protocol
