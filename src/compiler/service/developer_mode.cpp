#include "compiler/service/developer_mode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>

#include "compiler/cpu/target/target.h"
#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/kernels.h"
#include "compiler/service/build.h"
#include "compiler/service/disassembler.h"
#include "compiler/support/build_error.h"
#include "protocol/optimizations.h"
#include "protocol/spirv.h"

namespace heddle::compiler {
namespace {

namespace cl = llvm::cl;
using protocol::InputKind;

// The flags use LLVM's parser, so that its debugging flags such as --print-after-all work too.
struct Flags {
  cl::OptionCategory category{"Heddle"};
  cl::cat ours{category};

  cl::opt<std::string> file{cl::Positional, cl::Required, ours,
                            cl::desc("<.cl, .spv, .bc or .ll>")};
  cl::opt<std::string> options{"options", ours, cl::desc("OpenCL build options")};
  cl::opt<std::string> isa{
      "isa", ours, cl::desc("Instruction set, as in HEDDLE_CPU, or sm_80 (default: this machine)")};
  cl::opt<std::string> output{"o", ours, cl::desc("Write the shared object or the text here")};
  cl::opt<bool> emitIr{"emit-ir", ours, cl::desc("Print the front end's IR and stop")};
  cl::opt<bool> emitAssembly{"emit-asm", ours, cl::desc("Print the native code")};
  cl::opt<bool> explain{"explain", ours, cl::desc("Print how each line was vectorized")};
  cl::opt<std::string> disable{"disable", ours, cl::desc("Optimizations, as in HEDDLE_DISABLE")};
  cl::opt<unsigned> warp{"warp", ours,
                         cl::desc("Build for a stand-in GPU with warps of this size")};
  cl::opt<bool> check{"check", ours, cl::desc("Build for checked mode")};

  cl::opt<std::string> kernel{"kernel", ours, cl::desc("Build a variant of this kernel")};
  cl::list<unsigned> local{"local", ours, cl::CommaSeparated, cl::desc("Its local size, X,Y,Z")};
  cl::list<unsigned> global{"global", ours, cl::CommaSeparated, cl::desc("Its global size, X,Y,Z")};
  cl::list<std::string> fixed{"fix", ours, cl::desc("An integer argument of it, INDEX=VALUE")};
  cl::opt<bool> disjoint{"disjoint", ours, cl::desc("Its buffers do not overlap")};
  cl::opt<bool> wide{"wide", ours, cl::desc("It needs wide addressing")};
  cl::opt<unsigned> units{"units", ours, cl::desc("Its device's compute units")};
  cl::opt<bool> rival{"rival", ours, cl::desc("Run it in the way that seems slower")};
};

std::vector<std::string> splitOptions(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  cl::TokenizeGNUCommandLine(text, saver, words);

  std::vector<std::string> options;
  for (const char* word : words) {
    if (!options.empty() && (options.back() == "-D" || options.back() == "-I")) {
      options.back() += word;
    } else {
      options.emplace_back(word);
    }
  }
  return options;
}

std::unique_ptr<protocol::InputT> readInput(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw BuildError("cannot read " + path + ": " + file.getError().message());

  auto input = std::make_unique<protocol::InputT>();
  input->bytes.assign((*file)->getBufferStart(), (*file)->getBufferEnd());
  if (protocol::SpirvModule::parse(input->bytes)) input->kind = InputKind::SpirV;
  if ((*file)->getBuffer().starts_with("BC\xC0\xDE")) input->kind = InputKind::Spir;
  if (path.ends_with(".ll")) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const auto module = llvm::parseAssembly(**file, error, context);
    if (!module) {
      throw BuildError(path + ":" + std::to_string(error.getLineNo()) + ": " +
                       error.getMessage().str());
    }
    requireValid(*module);
    input->kind = InputKind::Ir;
    input->bytes = writeBitcode(*module);
  }
  return input;
}

std::unique_ptr<protocol::FixedArgumentT> fixedArgument(llvm::StringRef text,
                                                        const protocol::KernelT& kernel) {
  auto fixed = std::make_unique<protocol::FixedArgumentT>();
  const auto [index, number] = text.split('=');
  std::int64_t value = 0;
  if (index.getAsInteger(10, fixed->index) || number.getAsInteger(0, value) ||
      fixed->index >= kernel.arguments.size() ||
      kernel.arguments[fixed->index]->size > sizeof value) {
    throw BuildError("--fix " + text.str() + " does not give an integer argument a value");
  }
  fixed->value.resize(kernel.arguments[fixed->index]->size);
  std::memcpy(fixed->value.data(), &value, fixed->value.size());
  return fixed;
}

std::unique_ptr<protocol::VariantT> makeVariant(const Flags& flags, const llvm::Module& program) {
  auto variant = std::make_unique<protocol::VariantT>();
  variant->kernel = flags.kernel;
  variant->wide_addressing = flags.wide;
  variant->disjoint_buffers = flags.disjoint;
  variant->candidate = flags.rival;
  variant->compute_units = flags.units;
  variant->global_size.assign(flags.global.begin(), flags.global.end());
  variant->local_size.assign(flags.local.begin(), flags.local.end());
  if (!variant->global_size.empty()) variant->global_size.resize(3, 1);
  if (!variant->local_size.empty()) variant->local_size.resize(3, 1);

  for (const auto& kernel : describeKernels(program)) {
    if (kernel->name != flags.kernel) continue;
    for (const std::string& text : flags.fixed) {
      variant->fixed_arguments.push_back(fixedArgument(text, *kernel));
    }
  }
  return variant;
}

protocol::ReplyT buildAndReport(const protocol::RequestT& request) {
  protocol::ReplyT reply = build(request, ValueNames::Keep);
  llvm::errs() << reply.log;
  if (reply.status != protocol::Status::Success) throw BuildError("the build failed");
  if (request.purpose == protocol::Purpose::Explaining && reply.executable) {
    for (const auto& kernel : reply.executable->kernels) {
      llvm::outs() << kernel->explanation;
    }
  }
  return reply;
}

void writeFile(const std::string& path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path.empty() ? "-" : path, error);
  if (error) throw BuildError("cannot write " + path + ": " + error.message());
  stream << bytes;
}

void run(const Flags& flags) {
  protocol::RequestT request;
  request.isa = flags.isa;
  request.warp_size = flags.warp;
  if (request.isa.empty()) targetOwnProcessor(request);
  std::error_code ignored;
  request.directory = std::filesystem::current_path(ignored);
  request.options = splitOptions(flags.options);
  const auto disabled = protocol::parseOptimizations(flags.disable);
  if (!disabled) throw BuildError("--disable=" + flags.disable + " names an unknown optimization");
  request.disabled = *disabled;
  if (flags.explain) request.purpose = protocol::Purpose::Explaining;
  if (flags.check) request.purpose = protocol::Purpose::Checking;

  request.inputs.push_back(readInput(flags.file));

  // A variant starts from the IR of an earlier build, as it does in the library.
  if (flags.emitIr || !flags.kernel.empty()) {
    request.goal = protocol::Goal::Object;
    protocol::InputT& input = *request.inputs.front();
    input.bytes = buildAndReport(request).ir;
    input.kind = InputKind::Ir;

    llvm::LLVMContext context;
    const auto program = readBitcode(llvm::toStringRef(input.bytes), context);
    if (flags.emitIr) return writeFile(flags.output, llvm::to_string(*program));
    request.variant = makeVariant(flags, *program);
  }

  // LLD resets every command-line flag when it links, so copy these first.
  const bool emitAssembly = flags.emitAssembly;
  const std::string output = flags.output;

  request.goal = protocol::Goal::Executable;
  const protocol::ReplyT reply = buildAndReport(request);
  if (!reply.executable->ptx.empty()) {
    if (emitAssembly || !output.empty()) writeFile(output, reply.executable->ptx);
  } else if (emitAssembly) {
    writeFile(output, disassemble(reply.executable->elf));
  } else if (!output.empty()) {
    writeFile(output, llvm::toStringRef(reply.executable->elf));
  }
}

}  // namespace

int buildFromCommandLine(int argc, char** argv) {
  llvm::sys::PrintStackTraceOnErrorSignal(argv[0]);
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Heddle's compiler. Without arguments it serves the library.\n");

  try {
    run(flags);
    return EXIT_SUCCESS;
  } catch (const BuildError& error) {
    llvm::errs() << "heddle-compiler: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace heddle::compiler
