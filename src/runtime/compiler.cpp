#include "runtime/compiler.h"

#include <algorithm>
#include <filesystem>

#include "os/threads.h"
#include "protocol/channel.h"
#include "protocol/version.h"
#include "runtime/cache.h"
#include "runtime/compiler_process.h"
#include "runtime/error.h"
#include "runtime/executable.h"
#include "runtime/profile.h"
#include "runtime/tool_files.h"

namespace heddle::runtime {
namespace {

std::string nameOfBuild(const protocol::RequestT& request, const protocol::ReplyT& reply) {
  if (request.variant) return "variant of " + request.variant->kernel;
  if (reply.status != protocol::Status::Success) return "failed";
  if (!reply.executable || reply.executable->kernels.empty()) return "without kernels";

  const auto& kernels = reply.executable->kernels;
  if (kernels.size() == 1) return readableName(kernels.front()->name);
  return format("{} and {} more", readableName(kernels.front()->name), kernels.size() - 1);
}

class Compilation {
 public:
  Compilation(protocol::RequestT& request, const DeviceDescription& device) : request_(request) {
    const Target& target = device.target;
    std::error_code ignored;
    const std::string directory = std::filesystem::current_path(ignored);

    request.build_id = protocol::buildId();
    request.isa = target.level;
    request.for_host = !target.host.empty();
    request.host_features = target.features;
    request.withheld = device.withheld;
    request.warp_size = device.warpSize;
    request.constant_memory_size =
        device.enforcesConstantMemorySize ? device.constantMemorySize : 0;
    request.disabled = settings().disabled;
    request.stress_large = settings().stress.large;
    request.stress_widest = settings().stress.widest;
    if (settings().explains) request.purpose = protocol::Purpose::Explaining;
    if (settings().check) request.purpose = protocol::Purpose::Checking;
    if (std::ranges::count(request.options, "-g") != 0) request.debug_directory = debugDirectory();

    // A variant that holds addresses of program-scope variables is not cached, since those differ
    // in every process.
    const bool mayRecur = !request.variant || request.variant->variable_addresses.empty();
    if (settings().cache && mayRecur) cache_ = Cache::open(settings().cacheDirectory);
    if (cache_) {
      request.directory.clear();
      const protocol::Bytes encoded = protocol::encode(request);
      keyAnywhere_ = Cache::keyOf(encoded, target.host);
      keyHere_ = Cache::keyOf(encoded, target.host + '\n' + directory);
    }
    request.directory = directory;
  }

  std::optional<protocol::ReplyT> find() const {
    if (!cache_) return std::nullopt;
    auto reply = cache_->find(keyAnywhere_);
    if (!reply) reply = cache_->find(keyHere_);
    if (reply) log("found the build in the cache");
    return reply;
  }

  protocol::ReplyT run() const {
    if (auto reply = find()) return std::move(*reply);

    std::optional<Cache::Claim> claim;
    if (cache_) claim.emplace(*cache_, keyAnywhere_);
    if (auto reply = find()) return std::move(*reply);

    const protocol::Bytes encoded = askCompiler(protocol::encode(request_));
    auto reply = protocol::decode<protocol::ReplyT>(encoded);
    require(reply.has_value(), CL_BUILD_PROGRAM_FAILURE, "the compiler's answer is damaged");

    if (cache_ && reply->status == protocol::Status::Success && reply->cacheable) {
      cache_->store(reply->probes.empty() ? keyAnywhere_ : keyHere_, encoded);
    }
    return std::move(*reply);
  }

 private:
  const protocol::RequestT& request_;
  std::optional<Cache> cache_;
  // Only a build that looked at files can depend on the working directory.
  std::string keyAnywhere_;
  std::string keyHere_;
};

}  // namespace

protocol::ReplyT compile(protocol::RequestT& request, const DeviceDescription& device) {
  const std::uint64_t start = os::now();
  protocol::ReplyT reply = Compilation(request, device).run();
  if (isProfiling()) recordActivity({"build", nameOfBuild(request, reply)}, start);
  return reply;
}

std::unique_ptr<protocol::ExecutableT> compileVariant(const protocol::BinaryT& binary,
                                                      protocol::VariantT variant,
                                                      const DeviceDescription& device) {
  protocol::RequestT request;
  request.goal = protocol::Goal::Executable;
  request.options = binary.options;
  request.variant = std::make_unique<protocol::VariantT>(std::move(variant));
  addInput(request, protocol::InputKind::Ir, binary.ir);

  protocol::ReplyT reply = compile(request, device);
  require(reply.status == protocol::Status::Success && reply.executable &&
              reply.executable->kernels.size() == 1,
          CL_OUT_OF_RESOURCES, "cannot compile a variant of kernel {}: {}", request.variant->kernel,
          reply.log);
  return std::move(reply.executable);
}

std::string nativeCodeTag(const DeviceDescription& device) {
  return format("{} {} {} {} {:x}{}{}{}{}", protocol::buildId(), device.target.level,
                device.target.host, device.warpSize, settings().disabled,
                settings().stress.widest ? " stressed" : "",
                settings().stress.large ? " large" : "", settings().check ? " checked" : "",
                settings().explains ? " explained" : "");
}

void addInput(protocol::RequestT& request, protocol::InputKind kind,
              std::span<const std::uint8_t> bytes) {
  auto& input = request.inputs.emplace_back(std::make_unique<protocol::InputT>());

  input->kind = kind;
  input->bytes.assign(bytes.begin(), bytes.end());
}

}  // namespace heddle::runtime
