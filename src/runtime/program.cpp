#include "runtime/program.h"

#include <algorithm>

#include "protocol/binary.h"
#include "protocol/channel.h"
#include "runtime/compiler.h"
#include "runtime/error.h"
#include "runtime/executable.h"

namespace heddle::runtime {
namespace {

using protocol::BinaryType;
using protocol::Goal;
using protocol::InputKind;

constexpr std::size_t kMaxReportedLog = 4096;

// Recognizes LLVM bitcode, bare or in its wrapper.
bool isBitcode(std::span<const std::uint8_t> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.starts_with("BC\xC0\xDE") || text.starts_with("\xDE\xC0\x17\x0B");
}

bool isForPreprocessor(const std::string& option) {
  return option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I");
}

BinaryType typeOf(Goal goal) {
  if (goal == Goal::Object) return BinaryType::Object;
  return goal == Goal::Library ? BinaryType::Library : BinaryType::Executable;
}

// Translates an error code of clBuildProgram into that of the entry point which was called.
cl_int errorCodeFor(Step step, cl_int code) {
  switch (code) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_INVALID_BINARY:
      if (step == Step::Build) return code;
      return step == Step::Compile ? CL_COMPILE_PROGRAM_FAILURE : CL_LINK_PROGRAM_FAILURE;
    case CL_COMPILER_NOT_AVAILABLE: return step == Step::Link ? CL_LINKER_NOT_AVAILABLE : code;
    case CL_INVALID_BUILD_OPTIONS: return invalidOptionsCode(step);
    default: return code;
  }
}

void compileInto(Build& build, protocol::RequestT& request, const Device& device) {
  const DeviceDescription& target = device.description();
  protocol::ReplyT reply = compile(request, target);
  build.log = std::move(reply.log);

  const bool isFromBinary = build.binary || build.spir;
  cl_int code = CL_BUILD_PROGRAM_FAILURE;
  if (reply.status == protocol::Status::InvalidOptions) code = CL_INVALID_BUILD_OPTIONS;
  if (reply.status == protocol::Status::InvalidInput && isFromBinary) code = CL_INVALID_BINARY;
  require(reply.status == protocol::Status::Success, code, "{}",
          std::string_view(build.log).substr(0, kMaxReportedLog));

  auto binary = std::make_shared<protocol::BinaryT>();
  binary->type = typeOf(request.goal);
  binary->ir = std::move(reply.ir);
  binary->options = std::move(request.options);
  std::erase_if(binary->options, isForPreprocessor);
  if (reply.executable) {
    binary->native_tag = nativeCodeTag(target);
    binary->native = protocol::encode(*reply.executable);
  }
  build.binary = std::move(binary);
}

protocol::RequestT requestFor(Goal goal, const std::vector<std::string>& options) {
  protocol::RequestT request;
  request.goal = goal;
  request.options = options;
  return request;
}

}  // namespace

Build Build::fromBinary(std::span<const std::uint8_t> bytes) {
  if (isBitcode(bytes)) return {.spir = std::make_shared<Bytes>(bytes.begin(), bytes.end())};

  auto result = protocol::readBinary(bytes);
  if (const auto* reason = std::get_if<std::string>(&result))
    fail(CL_INVALID_BINARY, "{}", *reason);
  return {.binary =
              std::make_shared<protocol::BinaryT>(std::get<protocol::BinaryT>(std::move(result)))};
}

cl_program_binary_type Build::binaryType() const {
  if (!binary) return spir ? CL_PROGRAM_BINARY_TYPE_INTERMEDIATE : CL_PROGRAM_BINARY_TYPE_NONE;
  switch (binary->type) {
    case BinaryType::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case BinaryType::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    default: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
}

Bytes Build::storedForm() const {
  if (binary) return protocol::writeBinary(*binary);
  return spir ? *spir : Bytes();
}

Program::Program(Context& context, Origin origin, Bytes input)
    : ContextObject(context),
      origin_(origin),
      input_(std::move(input)),
      devices_(context.devices()),
      builds_(devices_.size()) {}

Program::Program(Context& context, Origin origin, Devices devices, std::vector<Build> builds)
    : ContextObject(context),
      origin_(origin),
      devices_(std::move(devices)),
      builds_(std::move(builds)) {}

std::string Program::source() const {
  return origin_ == Origin::Source ? std::string(input_.begin(), input_.end()) : "";
}

std::size_t Program::indexOf(const Device& device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) - devices_.begin();
}

bool Program::isFor(const Device& device) const {
  return indexOf(device) < devices_.size();
}

Build Program::buildFor(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    if (!isFor(*candidate)) continue;
    const Build& build = builds_[indexOf(*candidate)];
    if (build.status != CL_BUILD_NONE || origin_ == Origin::Binary) return build;
  }
  return {};
}

std::vector<std::string> Program::kernelNames() const {
  const std::scoped_lock lock(mutex_);
  const auto built =
      std::ranges::find_if(builds_, [](const Build& build) { return build.executable != nullptr; });
  require(built != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  return built->executable->kernelNames();
}

void Program::setSpecializationConstant(std::uint32_t id, Bytes value) {
  const std::scoped_lock lock(mutex_);
  specializationConstants_[id] = std::move(value);
}

void Program::build(const Devices& devices, const std::string& options) {
  run(Step::Build, devices, options, [&](Build& build, Device& device, const Options& parsed) {
    const bool isLinked = build.binary && build.binary->type == BinaryType::Executable;
    if (isLinked && build.binary->native_tag == nativeCodeTag(device.description())) return;

    auto request =
        requestFor(Goal::Executable, isLinked ? build.binary->options : parsed.forCompiler);
    addOwnInput(request, build);
    compileInto(build, request, device);
  });
}

void Program::compile(const Devices& devices, const std::string& options,
                      std::span<const Header> headers) {
  run(Step::Compile, devices, options, [&](Build& build, Device& device, const Options& parsed) {
    auto request = requestFor(Goal::Object, parsed.forCompiler);
    addOwnInput(request, build);
    for (const Header& header : headers) {
      auto& added = request.headers.emplace_back(std::make_unique<protocol::HeaderT>());
      added->name = header.name;
      added->text = header.text;
    }
    compileInto(build, request, device);
  });
}

void Program::link(const Devices& devices, const std::string& options,
                   std::span<const Ref<Program>> inputs) {
  run(Step::Link, devices, options, [&](Build& build, Device& device, const Options& parsed) {
    auto request =
        requestFor(parsed.createsLibrary ? Goal::Library : Goal::Executable, parsed.forCompiler);
    for (const Ref<Program>& input : inputs) {
      const Build part = input->buildFor(device);
      require(part.binary || part.spir, CL_INVALID_OPERATION, "an input has not been compiled");
      addInput(request, part.binary ? InputKind::Ir : InputKind::Spir,
               part.binary ? part.binary->ir : *part.spir);
    }
    compileInto(build, request, device);
  });
}

void Program::addOwnInput(protocol::RequestT& request, const Build& build) const {
  if (build.spir) return addInput(request, InputKind::Spir, *build.spir);
  if (build.binary) return addInput(request, InputKind::Ir, build.binary->ir);
  addInput(request, origin_ == Origin::Source ? InputKind::Source : InputKind::SpirV, input_);

  const std::scoped_lock lock(mutex_);
  for (const auto& [id, value] : specializationConstants_) {
    auto& constant = request.specialization_constants.emplace_back(
        std::make_unique<protocol::SpecializationConstantT>());
    constant->id = id;
    constant->value = value;
  }
}

void Program::begin(const Devices& devices) {
  const std::scoped_lock lock(mutex_);
  require(attachments_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  for (const Ref<Device>& device : devices) {
    require(builds_[indexOf(*device)].status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "the program is already being built");
  }
  for (const Ref<Device>& device : devices) {
    builds_[indexOf(*device)].status = CL_BUILD_IN_PROGRESS;
  }
}

void Program::run(Step step, const Devices& devices, const std::string& options,
                  const Recipe& recipe) {
  std::optional<Error> firstError;
  begin(devices);

  for (const Ref<Device>& device : devices) {
    Build build{.status = CL_BUILD_ERROR};
    try {
      if (origin_ == Origin::Binary) {
        const Build before = buildFor(*device);
        build.binary = before.binary;
        build.spir = before.spir;
      }
      build.options = options;
      recipe(build, *device, parseOptions(options, step, device->description()));
      if (build.binary->type == BinaryType::Executable) {
        build.executable = device->load(build.binary);
      }
      build.status = CL_BUILD_SUCCESS;
    } catch (const std::exception&) {
      const Failure failure = currentFailure();
      if (!build.log.starts_with(failure.reason))
        build.log += format("error: {}\n", failure.reason);
      if (!firstError) firstError.emplace(errorCodeFor(step, failure.code), failure.reason);
    }

    const std::scoped_lock lock(mutex_);
    std::swap(builds_[indexOf(*device)], build);
  }
  if (firstError) throw Error(*firstError);
}

}  // namespace heddle::runtime
