#include "runtime/program.h"

#include "api/entry.h"
#include "api/reply.h"
#include "protocol/spirv.h"
#include "runtime/compiler.h"
#include "runtime/executable.h"

namespace heddle::api {
namespace {

using Origin = Program::Origin;
using BuildCallback = void (*)(cl_program program, void* userData);

cl_program createProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                   const size_t* lengths) {
  Context& owner = unwrap(context);
  require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there is no source");

  Bytes source;
  for (cl_uint index = 0; index < count; ++index) {
    const char* text = strings[index];
    require(text != nullptr, CL_INVALID_VALUE, "string {} of the source is NULL", index);

    // Applications often count a string's final null into its length.
    std::string_view part =
        lengths != nullptr && lengths[index] != 0 ? std::string_view(text, lengths[index]) : text;
    part = part.substr(0, part.find_last_not_of('\0') + 1);
    source.insert(source.end(), part.begin(), part.end());
  }
  return publish(make<Program>(owner, Origin::Source, std::move(source)));
}

cl_program createProgramWithIL(cl_context context, const void* il, size_t length) {
  Context& owner = unwrap(context);

  require(il != nullptr && length > 0, CL_INVALID_VALUE, "there is no module");

  const std::span module(static_cast<const std::uint8_t*>(il), length);
  require(protocol::SpirvModule::parse(module).has_value(), CL_INVALID_VALUE,
          "the bytes are not a SPIR-V header followed by whole instructions");
  return publish(make<Program>(owner, Origin::SpirV, Bytes(module.begin(), module.end())));
}

// Returns the listed devices, which must be among `available`. An empty list means all of those.
Devices chooseDevices(const Devices& available, cl_uint count, const cl_device_id* handles) {
  const Devices chosen = unwrapDevices(listOf(count, handles, "devices"));
  for (const Ref<Device>& device : chosen) {
    require(std::ranges::count(available, device) != 0, CL_INVALID_DEVICE,
            "a device is not one of the program's or the context's");
  }
  return chosen.empty() ? available : chosen;
}

cl_program createProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* handles,
                                   const size_t* lengths, const unsigned char** binaries,
                                   cl_int* statuses) {
  Context& owner = unwrap(context);
  require(count > 0, CL_INVALID_VALUE, "the list of devices is empty");
  chooseDevices(owner.devices(), count, handles);
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "there are no binaries");

  Devices devices;
  std::vector<Build> builds;
  std::optional<Error> firstError;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int status = CL_SUCCESS;
    try {
      require(lengths[index] > 0 && binaries[index] != nullptr, CL_INVALID_VALUE,
              "binary {} is empty", index);
      builds.push_back(Build::fromBinary({binaries[index], lengths[index]}));
      devices.emplace_back(unwrap(handles[index]));
    } catch (const Error& error) {
      status = error.code();
      if (!firstError) firstError = error;
    }
    if (statuses != nullptr) statuses[index] = status;
  }
  if (firstError) throw Error(*firstError);
  return publish(make<Program>(owner, Origin::Binary, std::move(devices), std::move(builds)));
}

cl_program createProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                           const cl_device_id* devices, const char* /*names*/) {
  chooseDevices(unwrap(context).devices(), count, devices);
  fail(CL_INVALID_VALUE, "the device has no built-in kernels");
}

void retainProgram(cl_program program) {
  retainObject(program);
}

void releaseProgram(cl_program program) {
  releaseObject(program);
}

void setProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                      const void* value) {
  Program& program = unwrap(handle);
  require(program.origin() == Origin::SpirV, CL_INVALID_PROGRAM,
          "only a program made from SPIR-V has specialization constants");

  const auto sizes = protocol::SpirvModule::parse(program.input())->specializationSizes();
  require(sizes.contains(id), CL_INVALID_SPEC_ID, "there is no specialization constant {}", id);
  require(value != nullptr && size == sizes.at(id), CL_INVALID_VALUE,
          "specialization constant {} takes a value of {} bytes", id, sizes.at(id));

  const auto* bytes = static_cast<const std::uint8_t*>(value);
  program.setSpecializationConstant(id, {bytes, bytes + size});
}

void setProgramReleaseCallback(cl_program program, BuildCallback /*callback*/, void* /*userData*/) {
  unwrap(program);
  fail(CL_INVALID_OPERATION, "program-scope variables have no destructors");
}

// The callback of a build, which is called whether that succeeds or fails.
class Notification {
 public:
  Notification(BuildCallback notify, void* userData) : notify_(notify), userData_(userData) {
    require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE,
            "there is user data but no callback");
  }

  template <typename Action>
  void after(cl_program program, Action action) const {
    const Ref<Program> kept = unwrap(program);
    try {
      action();
    } catch (const Error& error) {
      if (notify_ != nullptr && error.code() != CL_INVALID_OPERATION) notify_(program, userData_);
      throw;
    }
    if (notify_ != nullptr) notify_(program, userData_);
  }

 private:
  BuildCallback notify_;
  void* userData_;
};

std::string textOf(const char* options) {
  return options != nullptr ? options : "";
}

void buildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceList,
                  const char* options, BuildCallback notify, void* userData) {
  Program& program = unwrap(handle);
  const Devices devices = chooseDevices(program.devices(), deviceCount, deviceList);
  const Notification notification(notify, userData);
  require(program.origin() != Origin::Link, CL_INVALID_OPERATION,
          "a linked program cannot be built again");
  notification.after(handle, [&] { program.build(devices, textOf(options)); });
}

std::vector<Program::Header> readHeaders(cl_uint count, const cl_program* programs,
                                         const char** names) {
  listOf(count, programs, "headers");
  listOf(count, names, "header names");

  std::vector<Program::Header> headers;
  for (cl_uint index = 0; index < count; ++index) {
    require(names[index] != nullptr, CL_INVALID_VALUE, "the name of header {} is NULL", index);
    headers.push_back({names[index], unwrap(programs[index]).source()});
  }
  return headers;
}

void compileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceList,
                    const char* options, cl_uint headerCount, const cl_program* headerPrograms,
                    const char** headerNames, BuildCallback notify, void* userData) {
  Program& program = unwrap(handle);
  const Devices devices = chooseDevices(program.devices(), deviceCount, deviceList);
  const Notification notification(notify, userData);
  const auto headers = readHeaders(headerCount, headerPrograms, headerNames);

  const bool hasSource = program.origin() == Origin::Source || program.origin() == Origin::SpirV;
  require(hasSource || program.buildFor(*devices.front()).spir, CL_INVALID_OPERATION,
          "the program has neither source nor an intermediate form to compile");
  notification.after(handle, [&] { program.compile(devices, textOf(options), headers); });
}

// Returns the devices for which all inputs are compiled. It is an error if a device has only some.
Devices devicesToLink(const Devices& devices, std::span<const Ref<Program>> inputs) {
  Devices linked;
  for (const Ref<Device>& device : devices) {
    const auto ready = std::ranges::count_if(inputs, [&](const Ref<Program>& input) {
      const cl_program_binary_type type = input->buildFor(*device).binaryType();
      return type != CL_PROGRAM_BINARY_TYPE_NONE && type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    });
    require(ready == 0 || ready == std::ssize(inputs), CL_INVALID_OPERATION,
            "only some of the inputs are compiled objects or libraries for a device");
    if (ready != 0) linked.push_back(device);
  }
  require(!linked.empty(), CL_INVALID_OPERATION, "no input is a compiled object or a library");
  return linked;
}

// A link that fails still returns its program, which holds the log.
void linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* deviceList,
                 const char* options, cl_uint inputCount, const cl_program* inputList,
                 BuildCallback notify, void* userData, cl_program* result) {
  Context& owner = unwrap(context);
  const Devices devices = chooseDevices(owner.devices(), deviceCount, deviceList);
  const Notification notification(notify, userData);
  require(inputCount > 0 && inputList != nullptr, CL_INVALID_VALUE, "there is nothing to link");

  std::vector<Ref<Program>> inputs;
  for (cl_program input : std::span(inputList, inputCount)) {
    inputs.emplace_back(unwrap(input));
  }
  parseOptions(textOf(options), Step::Link, owner.devices().front()->description());
  const Devices linked = devicesToLink(devices, inputs);

  const auto program =
      make<Program>(owner, Origin::Link, devices, std::vector<Build>(devices.size()));
  *result = publish(program);
  notification.after(*result, [&] { program->link(linked, textOf(options), inputs); });
}

cl_program linkProgramEntry(cl_context context, cl_uint deviceCount, const cl_device_id* deviceList,
                            const char* options, cl_uint inputCount, const cl_program* inputList,
                            BuildCallback notify, void* userData, cl_int* code) {
  cl_program result = nullptr;
  const cl_int status = entry<linkProgram>(context, deviceCount, deviceList, options, inputCount,
                                           inputList, notify, userData, &result);
  if (code != nullptr) *code = status;
  return result;
}

std::vector<size_t> binarySizesOf(const Program& program) {
  std::vector<size_t> sizes;
  for (const Ref<Device>& device : program.devices()) {
    sizes.push_back(program.buildFor(*device).storedForm().size());
  }
  return sizes;
}

void replyWithBinaries(const Program& program, const Reply& reply) {
  const Devices& devices = program.devices();
  auto** places = static_cast<unsigned char**>(reply.reserve(devices.size() * sizeof(void*)));
  for (size_t index = 0; places != nullptr && index < devices.size(); ++index) {
    if (places[index] == nullptr) continue;
    std::ranges::copy(program.buildFor(*devices[index]).storedForm(), places[index]);
  }
}

std::string kernelNamesOf(const Program& program) {
  std::string names;
  for (const std::string& name : program.kernelNames()) {
    names += (names.empty() ? "" : ";") + name;
  }
  return names;
}

void getProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value,
                    size_t* size) {
  const Program& program = unwrap(handle);
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply.with<cl_uint>(program.applicationReferences());
    case CL_PROGRAM_CONTEXT: return reply.with<cl_context>(wrap(&program.context()));
    case CL_PROGRAM_NUM_DEVICES: return reply.with<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: return reply.withList<cl_device_id>(wrapDevices(program.devices()));
    case CL_PROGRAM_SOURCE: return reply.withText(program.source());
    case CL_PROGRAM_IL:
      return reply.withList<std::uint8_t>(program.origin() == Origin::SpirV ? program.input()
                                                                            : Bytes());
    case CL_PROGRAM_BINARY_SIZES: return reply.withList<size_t>(binarySizesOf(program));
    case CL_PROGRAM_BINARIES: return replyWithBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply.with<size_t>(program.kernelNames().size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.withText(kernelNamesOf(program));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply.with<cl_bool>(CL_FALSE);
    default: unknownQuery(name);
  }
}

void getProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                         size_t capacity, void* value, size_t* size) {
  const Program& program = unwrap(handle);
  require(program.isFor(unwrap(device)), CL_INVALID_DEVICE, "the device is not the program's");
  const Build build = program.buildFor(unwrap(device));
  const Reply reply(capacity, value, size);

  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return reply.with<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply.withText(build.options);
    case CL_PROGRAM_BUILD_LOG: return reply.withText(build.log);
    case CL_PROGRAM_BINARY_TYPE: return reply.with<cl_program_binary_type>(build.binaryType());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply.with<size_t>(build.executable ? build.executable->variablesSize() : 0);
    default: unknownQuery(name);
  }
}

}  // namespace

void addProgramEntries(Dispatch& table) {
  table.clCreateProgramWithSource = entry<createProgramWithSource>;
  table.clCreateProgramWithIL = entry<createProgramWithIL>;
  table.clCreateProgramWithBinary = entry<createProgramWithBinary>;
  table.clCreateProgramWithBuiltInKernels = entry<createProgramWithBuiltInKernels>;
  table.clRetainProgram = entry<retainProgram>;
  table.clReleaseProgram = entry<releaseProgram>;
  table.clSetProgramSpecializationConstant = entry<setProgramSpecializationConstant>;
  table.clSetProgramReleaseCallback = entry<setProgramReleaseCallback>;
  table.clBuildProgram = entry<buildProgram>;
  table.clCompileProgram = entry<compileProgram>;
  table.clLinkProgram = linkProgramEntry;
  table.clGetProgramInfo = entry<getProgramInfo>;
  table.clGetProgramBuildInfo = entry<getProgramBuildInfo>;
  table.offer("clCreateProgramWithILKHR", entry<createProgramWithIL>);
}

}  // namespace heddle::api
