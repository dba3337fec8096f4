#include "api/entry.h"

namespace heddle::api {
namespace {

const Dispatch* makeTable() {
  auto* table = new Dispatch{};
  for (const auto add : {addUnsupportedEntries,
                         addPlatformEntries,
                         addDeviceEntries,
                         addDeviceInfoEntries,
                         addContextEntries,
                         addQueueEntries,
                         addEventEntries,
                         addMemoryEntries,
                         addPipeEntries,
                         addTransferEntries,
                         addImageEntries,
                         addImageTransferEntries,
                         addSamplerEntries,
                         addProgramEntries,
                         addKernelEntries,
                         addKernelArgumentEntries,
                         addLaunchEntries,
                         addSvmEntries,
                         addUsmEntries,
                         addGlobalVariableEntries,
                         addMapEntries,
                         addCommandBufferEntries,
                         addMutableDispatchEntries}) {
    add(*table);
  }
  return table;
}

const Dispatch& table() {
  static const Dispatch& table = *makeTable();
  return table;
}

// Turns "... [function = &heddle::api::createBuffer, ...]" into "clCreateBuffer".
std::string entryPointName(std::string_view text) {
  text.remove_prefix(std::min(text.find("function = "), text.size()));
  text = text.substr(0, text.find_first_of(",;]"));
  std::string name(text.substr(text.rfind(':') + 1));
  if (!name.empty()) name[0] = static_cast<char>(name[0] - 'a' + 'A');
  return "cl" + name;
}

Context* firstOwner(std::initializer_list<const void*> handles) {
  for (const void* address : handles) {
    const Handle* handle = Handle::at(address);
    if (handle == nullptr || handle->kind == Kind::Released) continue;
    if (Context* context = handle->object->owner()) return context;
  }
  return nullptr;
}

}  // namespace

const void* dispatchTable() {
  return static_cast<const cl_icd_dispatch*>(&table());
}

void* findExtensionFunction(std::string_view name) {
  const auto found = table().extensions.find(name);
  return found != table().extensions.end() ? found->second : nullptr;
}

cl_int reportFailure(const char* entryName, std::initializer_list<const void*> handles) noexcept {
  const Failure failure = currentFailure();
  try {
    const std::string action = format("{} failed with {}", entryPointName(entryName), failure.code);
    Context::report(firstOwner(handles), action, failure.reason);
  } catch (const std::bad_alloc&) {
    log(failure.reason);
  }
  return failure.code;
}

}  // namespace heddle::api
