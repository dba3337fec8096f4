#include "runtime/profile.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "os/process.h"
#include "os/threads.h"
#include "runtime/error.h"
#include "runtime/executable.h"
#include "runtime/tool_files.h"

namespace heddle::runtime {
namespace {

const char* transferName(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT: return "read buffer";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT: return "write buffer";
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT: return "copy buffer";
    case CL_COMMAND_FILL_BUFFER: return "fill buffer";
    case CL_COMMAND_MAP_BUFFER: return "map buffer";
    case CL_COMMAND_READ_IMAGE: return "read image";
    case CL_COMMAND_WRITE_IMAGE: return "write image";
    case CL_COMMAND_COPY_IMAGE: return "copy image";
    case CL_COMMAND_FILL_IMAGE: return "fill image";
    case CL_COMMAND_MAP_IMAGE: return "map image";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
    case CL_COMMAND_SVM_MEMCPY:
    case CL_COMMAND_MEMCPY_INTEL: return "copy shared memory";
    case CL_COMMAND_SVM_MEMFILL:
    case CL_COMMAND_MEMFILL_INTEL: return "fill shared memory";
    default: return nullptr;
  }
}

}  // namespace

Activity transferActivity(cl_command_type type, std::size_t bytes) {
  const char* name = transferName(type);
  return name != nullptr ? Activity{"transfer", name, bytes} : Activity{};
}

void recordActivity(const Activity& activity, std::uint64_t start) {
  const std::uint64_t end = os::now();
  if (activity.kind.empty()) return;

  // A name from SPIR-V can hold any character, and a newline would end the record.
  std::string name = activity.name;
  std::ranges::replace(name, '\n', ' ');
  appendToFile(settings().profileFile,
               format("{} {} {} {} {} {} {}\n", activity.kind, os::processId(), os::threadId(),
                      start, end - start, activity.amount, name));
}

void recordExplanation(const protocol::KernelT& code, std::uint64_t start) {
  const std::uint64_t hash = std::hash<std::string>()(code.explanation);
  recordActivity({"code", readableName(code.name), hash}, start);

  // Never destroyed, since exit handlers may still call OpenCL.
  static std::mutex& mutex = *new std::mutex;
  static auto& recorded = *new std::set<std::uint64_t>;
  const std::scoped_lock lock(mutex);
  if (!recorded.insert(hash).second) return;

  // A record is one line, so a form feed stands for each line's end.
  std::string text = code.explanation;
  std::ranges::replace(text, '\n', '\f');
  recordActivity({"explanation", text, hash}, os::now());
}

}  // namespace heddle::runtime
