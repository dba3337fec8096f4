// What the device offers. The queries, the compiler's macros and the docs all follow these tables.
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
    Capability{"cl_khr_byte_addressable_store"},
    Capability{"cl_khr_fp64"},
    Capability{"cl_khr_global_int32_base_atomics"},
    Capability{"cl_khr_global_int32_extended_atomics"},
    Capability{"cl_khr_icd"},
    Capability{"cl_khr_int64_base_atomics"},
    Capability{"cl_khr_int64_extended_atomics"},
    Capability{"cl_khr_local_int32_base_atomics"},
    Capability{"cl_khr_local_int32_extended_atomics"},
};

// The optional features of OpenCL C.
inline constexpr std::array kFeatures{
    Capability{"__opencl_c_atomic_order_acq_rel", 3},
    Capability{"__opencl_c_atomic_order_seq_cst", 3},
    Capability{"__opencl_c_atomic_scope_all_devices", 3},
    Capability{"__opencl_c_atomic_scope_device", 3},
    Capability{"__opencl_c_fp64", 3},
    Capability{"__opencl_c_generic_address_space", 3},
    Capability{"__opencl_c_int64", 3},
    Capability{"__opencl_c_program_scope_global_variables", 3},
    Capability{"__opencl_c_subgroups", 3},
    Capability{"__opencl_c_work_group_collective_functions", 3},
};

}  // namespace heddle::protocol
