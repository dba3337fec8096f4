// Turns a function that throws into a C entry point, and the table that holds those.
#pragma once

#include <map>
#include <string_view>

#include "api/handles.h"

// This comes after the other includes, which choose the version of the OpenCL headers.
#include <CL/cl_icd.h>

#include <cstring>

namespace heddle::api {

// Sends the exception that is being handled to the log and to the context's callback, and returns
// its code. The function that `entryName` mentions is named as its entry point is, without "cl".
cl_int reportFailure(const char* entryName, std::initializer_list<const void*> handles) noexcept;

template <typename Argument>
const void* ifHandle(Argument argument) {
  if constexpr (requires { typeOf(argument); }) return argument;
  return nullptr;
}

template <auto function, typename Signature = decltype(function)>
struct Entry;

template <auto function, typename Result, typename... Parameters>
struct Entry<function, Result (*)(Parameters...)> {
  static cl_int returningCode(Parameters... arguments) noexcept {
    try {
      function(arguments...);
      return CL_SUCCESS;
    } catch (...) {
      return reportFailure(__PRETTY_FUNCTION__, {ifHandle(arguments)...});
    }
  }

  static Result returningResult(Parameters... arguments, cl_int* code) noexcept {
    cl_int unwanted = 0;
    if (code == nullptr) code = &unwanted;
    try {
      *code = CL_SUCCESS;
      return function(arguments...);
    } catch (...) {
      *code = reportFailure(__PRETTY_FUNCTION__, {ifHandle(arguments)...});
      return Result();
    }
  }

  static Result withoutCode(Parameters... arguments) noexcept {
    return returningResult(arguments..., nullptr);
  }

  static constexpr auto conventional() {
    if constexpr (std::is_void_v<Result>) {
      return &returningCode;
    } else {
      return &returningResult;
    }
  }
};

// A function without a result returns the error code. Any other gets a last parameter for it.
template <auto function>
constexpr auto entry = Entry<function>::conventional();

// For the few entry points that have no way to return a code.
template <auto function>
constexpr auto entryWithoutCode = &Entry<function>::withoutCode;

// OpenCL 3.1 adds one slot to those of 3.0. Newer headers have it, and for older ones it follows.
struct Dispatch : cl_icd_dispatch {
  static constexpr std::size_t kSlotsOfOpenCl30 = 149;
  static_assert(offsetof(cl_icd_dispatch, clSetContextDestructorCallback) ==
                (kSlotsOfOpenCl30 - 1) * sizeof(void*));
  static_assert(sizeof(cl_icd_dispatch) <= (kSlotsOfOpenCl30 + 1) * sizeof(void*));

  void* spareSlot;

  void setSlotOfOpenCl31(clGetKernelSuggestedLocalWorkSizeKHR_fn function) {
    std::memcpy(reinterpret_cast<std::byte*>(this) + (kSlotsOfOpenCl30 * sizeof(void*)),
                static_cast<const void*>(&function), sizeof function);
  }

  // What clGetExtensionFunctionAddress finds.
  std::map<std::string_view, void*> extensions;

  template <typename Function>
  void offer(std::string_view name, Function* function) {
    extensions[name] = reinterpret_cast<void*>(function);
  }
};

// Each file of entry points adds its own to the table.
void addPlatformEntries(Dispatch& table);
void addDeviceEntries(Dispatch& table);
void addDeviceInfoEntries(Dispatch& table);
void addContextEntries(Dispatch& table);
void addQueueEntries(Dispatch& table);
void addEventEntries(Dispatch& table);
void addMemoryEntries(Dispatch& table);
void addPipeEntries(Dispatch& table);
void addTransferEntries(Dispatch& table);
void addImageEntries(Dispatch& table);
void addImageTransferEntries(Dispatch& table);
void addSamplerEntries(Dispatch& table);
void addProgramEntries(Dispatch& table);
void addKernelEntries(Dispatch& table);
void addKernelArgumentEntries(Dispatch& table);
void addLaunchEntries(Dispatch& table);
void addCommandBufferEntries(Dispatch& table);
void addMutableDispatchEntries(Dispatch& table);
void addMapEntries(Dispatch& table);
void addSvmEntries(Dispatch& table);
void addUsmEntries(Dispatch& table);
void addGlobalVariableEntries(Dispatch& table);
void addUnsupportedEntries(Dispatch& table);

void* findExtensionFunction(std::string_view name);

}  // namespace heddle::api
