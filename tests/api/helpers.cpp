#include "api/helpers.h"

#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

namespace heddle::test {

bool ranAlone(std::vector<std::string> settings) {
  if (std::getenv("HEDDLE_TEST_ALONE") != nullptr) return false;

  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string filter =
      std::string("--gtest_filter=") + test.test_suite_name() + '.' + test.name();
  settings.insert(settings.begin(), {"HEDDLE_TEST_ALONE=1", "HEDDLE_LOG=1"});

  const Outcome outcome =
      runProgram({std::filesystem::read_symlink("/proc/self/exe"), filter}, "", settings);
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  return true;
}

std::string logSoFar() {
  return readFile("/proc/self/fd/2");
}

int countOf(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

Owned<cl_command_queue> makeQueue(cl_command_queue_properties properties) {
  return create(clCreateCommandQueue, context(), device(), properties);
}

Owned<cl_event> marker(cl_command_queue queue, const std::vector<cl_event>& waitList) {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(queue, waitList.size(),
                                    waitList.empty() ? nullptr : waitList.data(), &event));
  return Owned(event);
}

cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_int waitFor(cl_event event) {
  return clWaitForEvents(1, &event);
}

std::string affineSource(int factor) {
  return "kernel void k(global int* out) { int i = get_global_id(0); out[i] = i * " +
         std::to_string(factor) + " + 1; }";
}

std::vector<int> affineValues(int factor, std::size_t count) {
  std::vector<int> values = iota(count);
  for (int& value : values) {
    value = (value * factor) + 1;
  }
  return values;
}

std::vector<int> runAffine(const Program& program, std::size_t count) {
  const Buffer<int> out(count);
  program.run("k", {.global = {count}}, out);
  return out.read();
}

bool affineWorks(int factor, std::size_t count) {
  return runAffine(Program(affineSource(factor)), count) == affineValues(factor, count);
}

std::vector<int> iota(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "heddle test XXXXXX";
  path_ = mkdtemp(pattern.data());
}

TemporaryFolder::~TemporaryFolder() {
  std::filesystem::remove_all(path_);
}

std::string readFile(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void writeFile(const std::filesystem::path& path, const std::string& content) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder) {
  return {std::filesystem::directory_iterator(folder), {}};
}

}  // namespace heddle::test
