// Launches in command buffers, and cl_khr_command_buffer_mutable_dispatch.
#include "api/command_buffer.h"
#include "api/entry.h"
#include "api/kernel_arguments.h"
#include "api/launch.h"
#include "api/properties.h"
#include "api/reply.h"

namespace heddle::api {
namespace {

// cl_mutable_dispatch_config_khr, which has another layout in Debian 12's headers.
struct DispatchConfig {
  cl_mutable_command_khr command;
  cl_uint argumentCount;
  cl_uint pointerCount;
  cl_uint execInfoCount;
  cl_uint dimensions;
  const cl_mutable_dispatch_arg_khr* arguments;
  const cl_mutable_dispatch_arg_khr* pointers;
  const cl_mutable_dispatch_exec_info_khr* execInfos;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};
constexpr cl_uint kDispatchConfigType = 0;

// Returns null while arguments are missing, if they may still be set.
std::shared_ptr<const Operation> operationFor(const MutableLaunch& launch,
                                              const MutableLaunch::State& state) {
  Device& device = launch.buffer.queue().device();
  const Range range = checkLaunch(*state.kernel, device, state.range,
                                  state.hasLocalSize ? state.range.local.data() : nullptr);
  if ((launch.fields & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR) != 0 && !state.kernel->hasAllArguments())
    return nullptr;

  auto operation = std::make_shared<KernelLaunch>(*state.kernel, device, range);
  if (range.items() != 0) operation->code().noteEnqueued(*operation);
  return operation;
}

void setLocalSize(MutableLaunch::State& state, const size_t* local) {
  if (local == nullptr) return;
  std::copy_n(local, state.range.dimensions, state.range.local.begin());
  state.hasLocalSize = true;
}

void commandNDRangeKernelKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_properties* properties, cl_kernel handle, cl_uint dimensions,
                             const size_t* offset, const size_t* global, const size_t* local,
                             cl_uint waitCount, const cl_sync_point_khr* waitList,
                             cl_sync_point_khr* syncPoint, cl_mutable_command_khr* mutableHandle) {
  const Recorder recorder(buffer, queue, nullptr, waitCount, waitList, syncPoint, nullptr);
  Kernel& kernel = unwrapIn(recorder.context(), handle);
  const PropertyList<cl_properties> list(
      properties, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR},
      CL_INVALID_VALUE);
  const cl_bitfield fields =
      list.find(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR).value_or(kMutableFields);
  require((fields & ~kMutableFields) == 0, CL_INVALID_VALUE, "unknown fields {:#x}", fields);
  const bool isPromised = promisesGroups(list.find(CL_MUTABLE_DISPATCH_ASSERTS_KHR));
  require(local != nullptr || !(isPromised || recorder.buffer().promisesGroups()), CL_INVALID_VALUE,
          "an assertion about the number of work-groups needs a local size");

  MutableLaunch::State state{make<Kernel>(kernel), readRange(dimensions, offset, global)};
  setLocalSize(state, local);
  const auto launch = make<MutableLaunch>(recorder.buffer(), kernel, list.words(),
                                          recorder.buffer().isMutable() ? fields : 0, state);
  if (mutableHandle != nullptr) launch->openHandle(MutableLaunch::kKind, dispatchTable());
  recorder.record(operationFor(*launch, state), launch.get());
  if (mutableHandle != nullptr) *mutableHandle = wrap(launch.get());
}

void checkFields(const MutableLaunch& launch, const DispatchConfig& config) {
  const auto check = [&](bool isChanged, cl_mutable_dispatch_fields_khr field, const char* noun) {
    require(!isChanged || (launch.fields & field) != 0, CL_INVALID_OPERATION,
            "the launch was recorded without leave to change its {}", noun);
  };
  check(config.offset != nullptr, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, "offset");
  check(config.global != nullptr, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, "global size");
  check(config.local != nullptr, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "local size");
  check(config.argumentCount != 0 || config.pointerCount != 0, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR,
        "arguments");
  check(config.execInfoCount != 0, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, "execution information");
  require(config.dimensions == 0 || config.dimensions == launch.state.range.dimensions,
          CL_INVALID_OPERATION, "the number of dimensions cannot change");
}

void apply(const DispatchConfig& config, MutableLaunch::State& state) {
  for (const auto& each : listOf(config.argumentCount, config.arguments, "arguments")) {
    setArgument(*state.kernel, each.arg_index, each.arg_size, each.arg_value);
  }
  for (const auto& each : listOf(config.pointerCount, config.pointers, "SVM arguments")) {
    setPointerArgument(*state.kernel, each.arg_index, each.arg_value);
  }
  for (const auto& each : listOf(config.execInfoCount, config.execInfos, "information")) {
    setExecInfo(*state.kernel, each.param_name, each.param_value_size, each.param_value);
  }

  const Range former = state.range;
  state.range = readRange(former.dimensions, config.offset ? config.offset : former.offset.data(),
                          config.global ? config.global : former.global.data());
  state.range.local = former.local;
  setLocalSize(state, config.local);
}

// All changes are made on copies, so that an error leaves the command buffer as it was.
void updateMutableCommandsKHR(cl_command_buffer_khr handle, cl_uint count, const cl_uint* types,
                              const void** configs) {
  CommandBuffer& buffer = unwrap(handle);
  require(buffer.isFinalized() && buffer.isMutable(), CL_INVALID_OPERATION,
          "only a mutable command buffer that has been finalized can be updated");
  listOf(count, types, "types");
  listOf(count, configs, "configurations");

  std::map<MutableLaunch*, CommandBuffer::Update> updates;
  for (cl_uint index = 0; index < count; ++index) {
    require(types[index] == kDispatchConfigType && configs[index] != nullptr, CL_INVALID_VALUE,
            "configuration {} is NULL or of an unknown type", index);
    const auto& config = *static_cast<const DispatchConfig*>(configs[index]);
    MutableLaunch& launch = unwrap(config.command);
    require(&launch.buffer == &buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
            "the command belongs to another command buffer");
    checkFields(launch, config);

    const auto [update, isNew] = updates.try_emplace(&launch, launch.state);
    if (isNew) update->second.state.kernel = make<Kernel>(*launch.state.kernel);
    apply(config, update->second.state);
  }

  for (auto& [launch, update] : updates) {
    update.operation = operationFor(*launch, update.state);
    require(update.state.range.hasOnlyWholeGroups() == launch->state.range.hasOnlyWholeGroups(),
            CL_INVALID_OPERATION, "an update cannot change whether all groups have one size");
  }
  buffer.update(updates);
}

void getMutableCommandInfoKHR(cl_mutable_command_khr handle, cl_mutable_command_info_khr name,
                              size_t capacity, void* value, size_t* size) {
  const MutableLaunch& launch = unwrap(handle);
  const Range& range = launch.state.range;
  const Reply reply(capacity, value, size);
  const auto replyWithSizes = [&](const Size3& sizes) {
    reply.withList<size_t>(std::span(sizes).first(range.dimensions));
  };

  switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
      return reply.with<cl_command_queue>(wrap(&launch.buffer.queue()));
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
      return reply.with<cl_command_buffer_khr>(wrap(&launch.buffer));
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
      return reply.with<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
      return reply.withList<cl_properties>(launch.properties);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return reply.with<cl_kernel>(wrap(launch.original.get()));
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.with<cl_uint>(range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return replyWithSizes(range.offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return replyWithSizes(range.global);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
      return replyWithSizes(launch.state.hasLocalSize ? range.local : Size3{});
    default: unknownQuery(name);
  }
}

}  // namespace

void addMutableDispatchEntries(Dispatch& table) {
  table.offer("clCommandNDRangeKernelKHR", entry<commandNDRangeKernelKHR>);
  table.offer("clUpdateMutableCommandsKHR", entry<updateMutableCommandsKHR>);
  table.offer("clGetMutableCommandInfoKHR", entry<getMutableCommandInfoKHR>);
}

}  // namespace heddle::api
