// All that Heddle offers, of which a device may withhold some. The queries, the compiler's macros
// and the docs follow these tables.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heddle::protocol {

struct Capability {
  std::string_view name;
  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  std::uint32_t patch = 0;
};

inline constexpr std::array kExtensions{
    Capability{"cl_ext_buffer_device_address", 1, 0, 2},
    Capability{"cl_ext_cxx_for_opencl"},
    Capability{"cl_ext_float_atomics"},
    Capability{"cl_intel_bfloat16_conversions"},
    Capability{"cl_intel_devicelib_assert"},
    Capability{"cl_intel_global_variable_access"},
    Capability{"cl_intel_required_subgroup_size"},
    Capability{"cl_intel_subgroup_local_block_io"},
    Capability{"cl_intel_subgroups"},
    Capability{"cl_intel_subgroups_char"},
    Capability{"cl_intel_subgroups_long"},
    Capability{"cl_intel_subgroups_short"},
    Capability{"cl_intel_unified_shared_memory", 1, 1},
    Capability{"cl_khr_3d_image_writes"},
    Capability{"cl_khr_byte_addressable_store"},
    Capability{"cl_khr_command_buffer", 0, 9, 8},
    Capability{"cl_khr_command_buffer_mutable_dispatch", 0, 9, 5},
    Capability{"cl_khr_create_command_queue"},
    Capability{"cl_khr_depth_images"},
    Capability{"cl_khr_device_uuid"},
    Capability{"cl_khr_expect_assume"},
    Capability{"cl_khr_extended_async_copies"},
    Capability{"cl_khr_extended_bit_ops"},
    Capability{"cl_khr_extended_versioning"},
    Capability{"cl_khr_fp16"},
    Capability{"cl_khr_fp64"},
    Capability{"cl_khr_global_int32_base_atomics"},
    Capability{"cl_khr_global_int32_extended_atomics"},
    Capability{"cl_khr_icd"},
    Capability{"cl_khr_il_program"},
    Capability{"cl_khr_image2d_from_buffer"},
    Capability{"cl_khr_int64_base_atomics"},
    Capability{"cl_khr_int64_extended_atomics"},
    Capability{"cl_khr_integer_dot_product", 2},
    Capability{"cl_khr_kernel_clock"},
    Capability{"cl_khr_local_int32_base_atomics"},
    Capability{"cl_khr_local_int32_extended_atomics"},
    Capability{"cl_khr_spir"},
    Capability{"cl_khr_spirv_linkonce_odr"},
    Capability{"cl_khr_spirv_no_integer_wrap_decoration"},
    Capability{"cl_khr_spirv_queries"},
    Capability{"cl_khr_subgroup_ballot"},
    Capability{"cl_khr_subgroup_clustered_reduce"},
    Capability{"cl_khr_subgroup_extended_types"},
    Capability{"cl_khr_subgroup_non_uniform_arithmetic"},
    Capability{"cl_khr_subgroup_non_uniform_vote"},
    Capability{"cl_khr_subgroup_rotate"},
    Capability{"cl_khr_subgroup_shuffle"},
    Capability{"cl_khr_subgroup_shuffle_relative"},
    Capability{"cl_khr_subgroups"},
    Capability{"cl_khr_suggested_local_work_size"},
    Capability{"cl_khr_work_group_uniform_arithmetic"},
};

inline constexpr std::array kSpirvVersions{
    Capability{"SPIR-V", 1, 0}, Capability{"SPIR-V", 1, 1}, Capability{"SPIR-V", 1, 2},
    Capability{"SPIR-V", 1, 3}, Capability{"SPIR-V", 1, 4}, Capability{"SPIR-V", 1, 5},
    Capability{"SPIR-V", 1, 6},
};

// The query and the macro for the maximum global variable size report this. Larger variables work
// too.
inline constexpr std::size_t kMaxGlobalVariableSize = 1 << 20;

// The optional features of OpenCL C.
inline constexpr std::array kFeatures{
    Capability{"__opencl_c_3d_image_writes", 3},
    Capability{"__opencl_c_atomic_order_acq_rel", 3},
    Capability{"__opencl_c_atomic_order_seq_cst", 3},
    Capability{"__opencl_c_atomic_scope_all_devices", 3},
    Capability{"__opencl_c_atomic_scope_device", 3},
    Capability{"__opencl_c_device_enqueue", 3},
    Capability{"__opencl_c_ext_fp16_global_atomic_add", 3},
    Capability{"__opencl_c_ext_fp16_global_atomic_load_store", 3},
    Capability{"__opencl_c_ext_fp16_global_atomic_min_max", 3},
    Capability{"__opencl_c_ext_fp16_local_atomic_add", 3},
    Capability{"__opencl_c_ext_fp16_local_atomic_load_store", 3},
    Capability{"__opencl_c_ext_fp16_local_atomic_min_max", 3},
    Capability{"__opencl_c_ext_fp32_global_atomic_add", 3},
    Capability{"__opencl_c_ext_fp32_global_atomic_min_max", 3},
    Capability{"__opencl_c_ext_fp32_local_atomic_add", 3},
    Capability{"__opencl_c_ext_fp32_local_atomic_min_max", 3},
    Capability{"__opencl_c_ext_fp64_global_atomic_add", 3},
    Capability{"__opencl_c_ext_fp64_global_atomic_min_max", 3},
    Capability{"__opencl_c_ext_fp64_local_atomic_add", 3},
    Capability{"__opencl_c_ext_fp64_local_atomic_min_max", 3},
    Capability{"__opencl_c_fp64", 3},
    Capability{"__opencl_c_generic_address_space", 3},
    Capability{"__opencl_c_images", 3},
    Capability{"__opencl_c_int64", 3},
    Capability{"__opencl_c_integer_dot_product_input_4x8bit", 3},
    Capability{"__opencl_c_integer_dot_product_input_4x8bit_packed", 3},
    Capability{"__opencl_c_kernel_clock_scope_device", 3},
    Capability{"__opencl_c_kernel_clock_scope_sub_group", 3},
    Capability{"__opencl_c_kernel_clock_scope_work_group", 3},
    Capability{"__opencl_c_pipes", 3},
    Capability{"__opencl_c_program_scope_global_variables", 3},
    Capability{"__opencl_c_read_write_images", 3},
    Capability{"__opencl_c_subgroups", 3},
    Capability{"__opencl_c_work_group_collective_functions", 3},
};

}  // namespace heddle::protocol
