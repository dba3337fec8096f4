#include "devices/cuda/service_log.h"

#include <cstring>

#include "devices/cuda/executable.h"
#include "devices/cuda/tuning.h"
#include "os/threads.h"
#include "protocol/kernel_abi.h"
#include "runtime/error.h"
#include "runtime/floating_point.h"
#include "runtime/printf.h"

namespace heddle::cuda {
namespace {

using protocol::kMemoryAlignment;
using runtime::DeviceEvent;
using runtime::roundUp;

// Reads the parts that follow a record's own fields.
class Payload {
 public:
  explicit Payload(const HeddleRecord& record)
      : rest_(reinterpret_cast<const std::byte*>(&record), record.size) {
    take<HeddleRecord>(1);
  }

  template <typename T>
  std::span<const T> take(std::size_t count) {
    runtime::require(count <= rest_.size() / sizeof(T), CL_OUT_OF_RESOURCES,
                     "a kernel has damaged its log");
    const std::span part(reinterpret_cast<const T*>(rest_.data()), count);
    rest_ = rest_.subspan(part.size_bytes());
    return part;
  }

  std::span<const std::byte> rest() const { return rest_; }

 private:
  std::span<const std::byte> rest_;
};

std::uint64_t addressOfString(const HeddleRecord& record, std::uint64_t offset) {
  return offset == 0 || offset >= record.size ? 0
                                              : reinterpret_cast<std::uintptr_t>(&record) + offset;
}

void print(const HeddleRecord& record) {
  Payload payload(record);
  std::vector<HeddlePrintArgument> types;
  std::vector<std::uint64_t> values;
  for (const std::uint64_t word : payload.take<std::uint64_t>(record.b)) {
    HeddlePrintArgument& type = types.emplace_back();
    std::memcpy(&type, &word, sizeof type);
    std::ranges::copy(payload.take<std::uint64_t>(type.components), std::back_inserter(values));
    if (type.kind != kHeddlePrintString) continue;
    type.kind = kHeddlePrintPointer;
    values.back() = addressOfString(record, values.back());
  }

  const runtime::DefaultFloatingPoint mode;
  const auto* format = reinterpret_cast<const char*>(addressOfString(record, record.a));
  const auto text =
      format != nullptr ? runtime::formatPrint(format, types, values.data()) : std::nullopt;
  if (text) runtime::print(*text);
}

void printAssertion(const HeddleRecord& record) {
  HeddleAssertion assertion = Payload(record).take<HeddleAssertion>(1).front();
  for (std::uint64_t* text : {&assertion.expression, &assertion.file, &assertion.function}) {
    *text = addressOfString(record, *text);
  }
  runtime::printAssertion(assertion);
}

template <typename T>
std::byte* bytesOf(T* object) {
  return reinterpret_cast<std::byte*>(object);
}

}  // namespace

ServiceLog::ServiceLog(Gpu& gpu, const runtime::KernelLaunch* root)
    : gpu_(gpu), root_(root), log_(gpu.borrow(sizeof(HeddleLog))) {
  clear(0);
}

Services ServiceLog::services(std::uint64_t scope) const {
  return {reinterpret_cast<std::uintptr_t>(log_.get()),
          root_ != nullptr ? reinterpret_cast<std::uintptr_t>(root_->defaultDeviceQueue()) : 0,
          scope};
}

void ServiceLog::clear(std::uint64_t eventCount) {
  HeddleLogHeader header{.used = 0, .end = kHeddleLogSize, .eventCount = eventCount};
  gpu_.copy({log_.get()}, {bytesOf(&header)}, {sizeof header, 1, 1});
}

void ServiceLog::serve() {
  drain();
  while (true) {
    if (ready_.empty()) events_.failUserEvents();
    writeCaptures();
    if (ready_.empty()) break;

    // The newest go first, so that a recursion goes depth first and its log stays short.
    const auto first = ready_.end() - std::min(ready_.size(), tuning::kChildBatchSize);
    std::vector<Child> batch(std::move_iterator(first), std::move_iterator(ready_.end()));
    ready_.erase(first, ready_.end());
    runBatch(batch);
  }

  const std::string name =
      root_ != nullptr ? runtime::readableName(root_->code().description().name) : "";
  runtime::require(!hasFailedAssertion_, CL_OUT_OF_RESOURCES, "an assertion failed in kernel {}",
                   name);
  if (hasFailedChild_) {
    throw runtime::KernelFault(
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        runtime::format(
            "a child of kernel {} was invalid, or waited for an event that failed or was never set",
            name));
  }
}

void ServiceLog::drain() {
  HeddleLogHeader header{};
  gpu_.transfer(bytesOf(&header), log_.get(), sizeof header);
  const std::size_t size = std::min<std::size_t>({header.used, header.end, kHeddleLogSize});
  if (size == 0) return;

  // A last word of zeros ends any string.
  std::vector<std::uint64_t> words((size / sizeof(std::uint64_t)) + sizeof(HeddleRecord));
  gpu_.transfer(bytesOf(words.data()), log_.get() + offsetof(HeddleLog, records), size);
  clear(header.eventCount);
  known_.resize(std::min<std::size_t>(header.eventCount, kHeddleLogEvents) + 1);

  for (std::size_t offset = 0; offset < size;) {
    auto& record = *reinterpret_cast<HeddleRecord*>(bytesOf(words.data()) + offset);
    runtime::require(
        record.size >= sizeof record && record.size <= size - offset && record.size % 8 == 0,
        CL_OUT_OF_RESOURCES, "a kernel has damaged its log");
    act(record);
    offset += record.size;
  }
}

void ServiceLog::act(HeddleRecord& record) {
  DeviceEvent* event = eventOf(record.a);
  switch (record.service) {
    case kHeddlePrint: return print(record);
    case kHeddleFailAssertion:
      if (!std::exchange(hasFailedAssertion_, true)) printAssertion(record);
      return;
    case kHeddleEnqueue: return enqueue(record);
    case kHeddleCreateUserEvent:
      createEvent(record.a, nullptr);
      known_[record.a]->isUserEvent = true;
      return;
    case kHeddleSetEventStatus:
      if (const auto status = static_cast<cl_int>(record.b);
          event != nullptr && event->isUserEvent && event->unfinished > 0 && status <= CL_COMPLETE)
        events_.finishPart(event, status != CL_COMPLETE);
      return;
    case kHeddleCaptureTimes:
      if (event == nullptr) return;
      captures_.push_back({event, reinterpret_cast<std::byte*>(record.b)});
      return events_.captureDurations(*event, bytesOf(captures_.back().durations.data()));
    default: return;
  }
}

DeviceEvent* ServiceLog::eventOf(std::uint64_t handle) const {
  return handle < known_.size() ? known_[handle] : nullptr;
}

// The GPU counts the references, so here an event lives for as long as the command does.
void ServiceLog::createEvent(std::uint64_t handle, DeviceEvent* enclosing) {
  known_.at(handle) = events_.create(enclosing);
}

void ServiceLog::enqueue(const HeddleRecord& record) {
  runtime::require(root_ != nullptr, CL_INVALID_OPERATION,
                   "a program-scope constructor cannot enqueue kernels");
  Payload payload(record);
  const HeddleEnqueue request = payload.take<HeddleEnqueue>(1).front();
  const HeddleRange given = payload.take<HeddleRange>(1).front();
  std::vector<std::uint64_t> waitList;
  for (const std::uint64_t handle : payload.take<std::uint64_t>(request.waitCount)) {
    if (const DeviceEvent* awaited = eventOf(handle)) waitList.push_back(awaited->handle);
  }

  const auto sizes = payload.take<std::uint64_t>(request.localCount);
  Child child{.localSizes = {sizes.begin(), sizes.end()},
              .literal = {payload.rest().begin(), payload.rest().end()},
              .scope = record.a != 0 ? record.a : record.b,
              .ownsScope = record.a != 0};
  if (request.range != 0) {
    child.code = &GpuKernelCode::of(*root_).executable().blocks().at(request.block).general();
    const auto range = runtime::childRange(given, *child.code->description, root_->device());
    child.range = range.value_or(runtime::Range());
    child.hasFailed = !range;
  }

  if (child.ownsScope) {
    createEvent(record.a, eventOf(record.b));
    noteDurations(record.a);
  } else if (DeviceEvent* scope = eventOf(record.b)) {
    ++scope->unfinished;
  }
  events_.whenEnded(waitList, [this, child = std::move(child)](bool hasFailed) mutable {
    child.hasFailed |= hasFailed;
    ready_.push_back(std::move(child));
  });
}

void ServiceLog::runBatch(std::span<Child> batch) {
  std::vector<std::byte> literals;
  std::vector<std::size_t> offsets;
  for (const Child& child : batch) {
    offsets.push_back(literals.size());
    literals.insert(literals.end(), child.literal.begin(), child.literal.end());
    literals.resize(roundUp(literals.size(), kMemoryAlignment));
  }
  const std::shared_ptr<std::byte> block = gpu_.borrow(literals.size());
  gpu_.copy({block.get()}, {literals.data()}, {literals.size(), 1, 1});

  writeDurations();

  const std::uint64_t started = os::now();
  for (std::size_t index = 0; index < batch.size(); ++index) {
    launch(batch[index], block.get() + offsets[index]);
  }
  drain();

  for (const Child& child : batch) {
    DeviceEvent* scope = eventOf(child.scope);
    if (child.ownsScope) {
      scope->started = started;
      scope->ran = os::now();
    }
    events_.finishPart(scope, child.hasFailed);
    hasFailedChild_ |= child.hasFailed;
  }
}

// A block takes the address of its literal, and then the offsets of its local memory.
void ServiceLog::launch(Child& child, const std::byte* literal) {
  if (child.code == nullptr || child.hasFailed) return;

  std::vector<std::uint64_t> arguments{reinterpret_cast<std::uintptr_t>(literal)};
  std::uint64_t localMemorySize =
      roundUp(child.code->description->static_local_size, kMemoryAlignment);
  for (const std::uint64_t size : child.localSizes) {
    arguments.push_back(localMemorySize);
    localMemorySize +=
        roundUp(std::min<std::uint64_t>(size, kHeddleLocalMemorySize + 1), kMemoryAlignment);
  }
  const std::span bytes = std::as_bytes(std::span(arguments));
  child.hasFailed = localMemorySize > kHeddleLocalMemorySize ||
                    bytes.size() != child.code->description->arguments_size;
  if (!child.hasFailed)
    launchGrids(gpu_, *child.code, child.range, bytes, localMemorySize, services(child.scope));
}

// A later child may capture an event's durations, and read them at once.
void ServiceLog::noteDurations(std::uint64_t handle) {
  const DeviceEvent* event = known_[handle];
  events_.whenEnded({&event->handle, 1}, [this, event, index = handle - 1](bool hasFailed) {
    if (hasFailed) return;
    durations_.resize(std::max(durations_.size(), index + 1));
    durations_[index] = {event->ran - event->started, event->completed - event->started};
    firstUnwritten_ = std::min(firstUnwritten_, index);
  });
}

void ServiceLog::writeDurations() {
  const std::span fresh = std::span(durations_).subspan(firstUnwritten_);
  if (fresh.empty()) return;
  std::byte* place =
      log_.get() + offsetof(HeddleLog, durations) + (firstUnwritten_ * sizeof fresh[0]);
  gpu_.transfer(place, bytesOf(fresh.data()), fresh.size_bytes());
  firstUnwritten_ = durations_.size();
}

void ServiceLog::writeCaptures() {
  std::erase_if(captures_, [&](Capture& capture) {
    if (capture.event->unfinished != 0) return false;
    gpu_.transfer(capture.place, bytesOf(capture.durations.data()), sizeof capture.durations);
    return true;
  });
}

}  // namespace heddle::cuda
