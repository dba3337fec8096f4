// clGetDeviceInfo, a function for each topic. Each passes on what it does not know to the next.
#include <xxhash.h>

#include <algorithm>

#include "api/command_buffer.h"
#include "api/device.h"
#include "api/entry.h"
#include "api/platform.h"
#include "api/queue.h"
#include "api/reply.h"
#include "protocol/kernel_abi.h"
#include "protocol/spirv_features.h"
#include "protocol/version.h"
#include "runtime/device_queue.h"
#include "runtime/image.h"
#include "runtime/pipe.h"

namespace heddle::api {
namespace {

std::string spirvVersionText() {
  std::string text;
  for (const protocol::Capability& version : protocol::kSpirvVersions) {
    text += runtime::format("{}{}_{}.{}", text.empty() ? "" : " ", version.name, version.major,
                            version.minor);
  }
  return text;
}

using protocol::Capability;

// Heddle has no vendor id, and another's would make applications assume that vendor's built-ins.
constexpr cl_uint kVendorId = 0;

constexpr std::array kLanguageVersions{
    Capability{"OpenCL C", 1, 0}, Capability{"OpenCL C", 1, 1}, Capability{"OpenCL C", 1, 2},
    Capability{"OpenCL C", 2, 0}, Capability{"OpenCL C", 3, 0}, Capability{"OpenCL C", 3, 1},
};

constexpr cl_device_fp_config kIeeeConfig = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                            CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_atomic_capabilities kAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

constexpr cl_bitfield kFloatAtomics =
    CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
    CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;

constexpr cl_bitfield kUsmWithAtomics = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                                        CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                                        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                                        CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

void replyWithUuid(const Reply& reply, std::string_view identity) {
  const XXH128_hash_t hash = XXH3_128bits(identity.data(), identity.size());
  reply.withBytes(&hash, CL_UUID_SIZE_KHR);
}

// A sub-device has the identity of its root device.
std::string identityOf(const Device& device) {
  if (device.parent() != nullptr) return identityOf(*device.parent());

  const Devices roots = Platform::instance().devicesOfType(CL_DEVICE_TYPE_ALL);
  const auto index = std::ranges::find(roots, &device, &Ref<Device>::get) - roots.begin();
  return device.description().name + std::string(index, '+');
}

void describeImages(cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS: return reply.with<cl_uint>(128);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return reply.with<cl_uint>(1);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return reply.with<size_t>(kMaxImage2dSize);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return reply.with<size_t>(kMaxImage3dSize);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return reply.with<size_t>(kMaxImageBufferSize);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return reply.with<size_t>(kMaxImageLayers);
    default: unknownQuery(name);
  }
}

void describeKernelServices(cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return reply.with<size_t>(1 << 20);

    case CL_DEVICE_PIPE_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_PIPE_ARGS: return reply.with<cl_uint>(kMaxPipeArguments);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return reply.with<cl_uint>(kMaxPipeReservations);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return reply.with<cl_uint>(kMaxPipePacketSize);

    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return reply.with<cl_bitfield>(CL_DEVICE_QUEUE_SUPPORTED |
                                     CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: return reply.with<cl_bitfield>(kHostQueueProperties);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
      return reply.with<cl_uint>(kPreferredDeviceQueueSize);
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return reply.with<cl_uint>(kMaxDeviceQueueSize);
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return reply.with<cl_uint>(kMaxDeviceQueues);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return reply.with<cl_uint>(kMaxDeviceEvents);
    default: return describeImages(name, reply);
  }
}

void describeLanguages(const DeviceDescription& device, cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_OPENCL_C_VERSION: return reply.withText(format("OpenCL C 3.1 {}", kProductName));
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return reply.with<cl_version>(kOpenClVersion);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return reply.withList<cl_name_version>(namesAndVersionsOf(kLanguageVersions));
    case CL_DEVICE_OPENCL_C_FEATURES:
      return reply.withList<cl_name_version>(
          namesAndVersionsOf(device.offeredOf(protocol::kFeatures)));
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
      return reply.with<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_SPIR_VERSIONS: return reply.withText("1.2");

    case CL_DEVICE_BUILT_IN_KERNELS: return reply.withText("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply.withList<cl_name_version>({});

    case CL_DEVICE_IL_VERSION: return reply.withText(spirvVersionText());
    case CL_DEVICE_ILS_WITH_VERSION:
      return reply.withList<cl_name_version>(namesAndVersionsOf(protocol::kSpirvVersions));
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
      return reply.with<const char*>("OpenCL.std");
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
      return reply.withList<const char*>(protocol::advertisedSpirv().extensions);
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
      return reply.withList<cl_uint>(protocol::advertisedSpirv().capabilities);
    default: return describeKernelServices(name, reply);
  }
}

void describeArithmetic(const DeviceDescription& device, cl_device_info name, const Reply& reply) {
  using Acceleration = cl_device_integer_dot_product_acceleration_properties_khr;
  const bool hasHalf = !device.withholds("cl_khr_fp16");

  switch (name) {
    // Work-items are the lanes, as on a GPU, so scalar code serves best.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return reply.with<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return reply.with<cl_uint>(hasHalf ? 1 : 0);

    case CL_DEVICE_SINGLE_FP_CONFIG:
      return reply.with<cl_device_fp_config>(kIeeeConfig | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.with<cl_device_fp_config>(kIeeeConfig);
    case CL_DEVICE_HALF_FP_CONFIG:
      return reply.with<cl_device_fp_config>(hasHalf ? kIeeeConfig : 0);

    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return reply.with<cl_bitfield>(kAtomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return reply.with<cl_bitfield>(kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
    case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: return reply.with<cl_bitfield>(kFloatAtomics);
    case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
      return reply.with<cl_bitfield>(kFloatAtomics | CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT |
                                     CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT);

    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return reply.with<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                     CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return reply.with<Acceleration>({});
    default: return describeLanguages(device, name, reply);
  }
}

void describeMemory(const DeviceDescription& device, cl_device_info name, const Reply& reply) {
  const cl_bitfield usm =
      (device.svm & CL_DEVICE_SVM_ATOMICS) != 0
          ? kUsmWithAtomics
          : kUsmWithAtomics & ~CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

  switch (name) {
    case CL_DEVICE_ADDRESS_BITS: return reply.with<cl_uint>(64);
    case CL_DEVICE_ENDIAN_LITTLE:

    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.with<cl_bool>(device.isCpu());
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply.with<cl_bool>(CL_FALSE);

    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return reply.with<cl_uint>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply.with<cl_uint>(device.cacheLineSize);
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return reply.with<cl_uint>(device.isCpu() ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return reply.with<cl_ulong>(device.localMemorySize);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return reply.with<cl_ulong>(device.constantMemorySize);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return reply.with<cl_uint>(128);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return reply.with<size_t>(kMaxArgumentsSize);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return reply.with<size_t>(protocol::kMaxGlobalVariableSize);

    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return reply.with<cl_uint>(device.bufferAlignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply.with<cl_uint>(protocol::kMemoryAlignment);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
      return reply.with<cl_uint>(device.cacheLineSize);
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return reply.with<cl_uint>(0);

    case CL_DEVICE_SVM_CAPABILITIES: return reply.with<cl_bitfield>(device.svm);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: return reply.with<cl_bitfield>(usm);
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
      return reply.with<cl_bitfield>(device.reachesAllHostMemory() ? usm : 0);
    default: return describeArithmetic(device, name, reply);
  }
}

void describeExecution(const Device& device, cl_device_info name, const Reply& reply) {
  const DeviceDescription& description = device.description();

  switch (name) {
    case CL_DEVICE_GLOBAL_MEM_SIZE: return reply.with<cl_ulong>(device.memorySize());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return reply.with<cl_ulong>(device.maxAllocationSize());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return reply.with<cl_ulong>(device.cacheSize());
    case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.with<cl_uint>(device.computeUnits());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.with<cl_uint>(device.clockMegahertz());
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.with<size_t>(1);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return reply.with<cl_bitfield>(kHostQueueProperties);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return reply.with<cl_bitfield>(CL_EXEC_KERNEL |
                                     (description.isCpu() ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
      return reply.with<cl_bitfield>(CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
                                     CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                                     CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR);

    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
      return reply.with<cl_bitfield>(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                                     CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR |
                                     CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
      return reply.with<cl_bitfield>(kHostQueueProperties);
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return reply.with<cl_bitfield>(0);
    case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR:
      return reply.with<cl_bitfield>(kMutableFields);

    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply.with<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply.with<size_t>(description.maxGroupSize);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply.with<Size3>(description.maxItemSizes);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.with<size_t>(description.preferredGroupMultiple);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return reply.with<cl_uint>(description.maxGroupSize / std::max(description.warpSize, 1U));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply.withList<size_t>(description.subGroupSizes);

    case CL_DEVICE_PARENT_DEVICE: return reply.with<cl_device_id>(wrap(device.parent()));
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return reply.with<cl_uint>(canBePartitioned(device) ? device.computeUnits() : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
      return reply.withList<cl_device_partition_property>(partitionTypesOf(device));
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
      return reply.with<cl_device_affinity_domain>(affinityDomainsOf(device));
    case CL_DEVICE_PARTITION_TYPE:
      return reply.withList<cl_device_partition_property>(device.partition());
    default: return describeMemory(description, name, reply);
  }
}

void getDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void* value,
                   size_t* size) {
  const Device& device = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_DEVICE_TYPE: return reply.with<cl_device_type>(device.description().type);
    case CL_DEVICE_NAME: return reply.withText(device.description().name);
    case CL_DEVICE_VENDOR: return reply.withText(kProductName);
    case CL_DEVICE_VENDOR_ID: return reply.with<cl_uint>(kVendorId);
    case CL_DEVICE_PLATFORM: return reply.with<cl_platform_id>(wrap(&Platform::instance()));
    case CL_DEVICE_AVAILABLE: return reply.with<cl_bool>(device.whyUnavailable().empty());
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_REFERENCE_COUNT: return reply.with<cl_uint>(device.applicationReferences());

    case CL_DEVICE_PROFILE: return reply.withText("FULL_PROFILE");
    case CL_DEVICE_VERSION: return reply.withText(versionText());
    case CL_DEVICE_NUMERIC_VERSION: return reply.with<cl_version>(kOpenClVersion);
    case CL_DRIVER_VERSION:
      return reply.withText(std::string(protocol::version()));
      // Heddle has not been through Khronos's process, and the format has no word for that.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.withText("v0000-01-01-00");
    case CL_DEVICE_EXTENSIONS:
      return reply.withText(namesOf(device.description().offeredOf(protocol::kExtensions)));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return reply.withList<cl_name_version>(
          namesAndVersionsOf(device.description().offeredOf(protocol::kExtensions)));

    case CL_DEVICE_UUID_KHR: return replyWithUuid(reply, identityOf(device));
    case CL_DRIVER_UUID_KHR: return replyWithUuid(reply, protocol::buildId());
    case CL_DEVICE_LUID_VALID_KHR: return reply.with<cl_bool>(CL_FALSE);
    case CL_DEVICE_LUID_KHR: return reply.with<std::array<cl_uchar, CL_LUID_SIZE_KHR>>({});
    case CL_DEVICE_NODE_MASK_KHR: return reply.with<cl_uint>(0);
    default: return describeExecution(device, name, reply);
  }
}

}  // namespace

void addDeviceInfoEntries(Dispatch& table) {
  table.clGetDeviceInfo = entry<getDeviceInfo>;
}

}  // namespace heddle::api
