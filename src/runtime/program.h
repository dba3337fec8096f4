#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "runtime/context.h"
#include "runtime/options.h"

namespace heddle::protocol {
struct BinaryT;
struct RequestT;
}  // namespace heddle::protocol

namespace heddle::runtime {

class Executable;

using Bytes = std::vector<std::uint8_t>;

// What a program is on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::shared_ptr<const protocol::BinaryT> binary;
  // A SPIR module takes the place of `binary` until it is built.
  std::shared_ptr<const Bytes> spir;
  std::shared_ptr<Executable> executable;

  // Throws CL_INVALID_BINARY.
  static Build fromBinary(std::span<const std::uint8_t> bytes);

  cl_program_binary_type binaryType() const;
  Bytes storedForm() const;
};

class Program : public ContextObject {
 public:
  static constexpr Kind kKind = Kind::Program;

  enum class Origin { Source, SpirV, Binary, Link };

  struct Header {
    std::string name;
    std::string text;
  };

  // Makes a program from source or SPIR-V, for all of the context's devices.
  Program(Context& context, Origin origin, Bytes input);

  // Makes a program from binaries or for linking, with a build for each device.
  Program(Context& context, Origin origin, Devices devices, std::vector<Build> builds);

  Origin origin() const { return origin_; }
  const Bytes& input() const { return input_; }
  std::string source() const;
  const Devices& devices() const { return devices_; }
  bool isFor(const Device& device) const;

  // A sub-device without a build of its own has that of its nearest ancestor.
  Build buildFor(const Device& device) const;

  // Throws unless it has been built for some device.
  std::vector<std::string> kernelNames() const;

  void setSpecializationConstant(std::uint32_t id, Bytes value);

  // On failure each leaves a log, and throws the error code of its own entry point.
  void build(const Devices& devices, const std::string& options);
  void compile(const Devices& devices, const std::string& options, std::span<const Header> headers);
  void link(const Devices& devices, const std::string& options,
            std::span<const Ref<Program>> inputs);

  // Each kernel holds one, which keeps its program alive and prevents another build.
  class Attachment {
   public:
    explicit Attachment(Program& program) : program_(program) { ++program_->attachments_; }
    Attachment(const Attachment& other) : Attachment(*other.program_) {}
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment() { --program_->attachments_; }

    Program& program() const { return *program_; }

   private:
    Ref<Program> program_;
  };

 private:
  // Fills in the build for one device. A program made from a binary finds that binary in `build`.
  using Recipe = std::function<void(Build& build, Device& device, const Options& options)>;

  std::size_t indexOf(const Device& device) const;
  void begin(const Devices& devices);
  void run(Step step, const Devices& devices, const std::string& options, const Recipe& recipe);
  void addOwnInput(protocol::RequestT& request, const Build& build) const;

  Origin origin_;
  Bytes input_;
  Devices devices_;
  std::atomic<unsigned> attachments_ = 0;

  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  std::map<std::uint32_t, Bytes> specializationConstants_;
};

}  // namespace heddle::runtime
