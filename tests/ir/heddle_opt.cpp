// heddle-opt runs one transformation or analysis on each function of a .ll file, as LLVM's opt
// does. Before each result it prints the function's name and the optimizations that fired.
//
//   heddle-opt --run=if-conversion --isa=avx2 file.ll   ->   ; @f: if-conversion (1)
//                                                            define ...
//
// Where a transformation takes a work-item, each function is a kernel that gets its ids from the
// primitives of builtins/primitives.h. A `noalias` buffer stands for a `restrict` one.
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

#include <functional>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/analysis/aliasing.h"
#include "compiler/cpu/item/private_memory.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/loops/boundary_versioning.h"
#include "compiler/cpu/loops/distribution.h"
#include "compiler/cpu/loops/if_conversion.h"
#include "compiler/cpu/loops/invariant_terms.h"
#include "compiler/cpu/loops/unroll.h"
#include "compiler/cpu/memory/atomic_privatization.h"
#include "compiler/cpu/memory/gather_coalescing.h"
#include "compiler/cpu/memory/lane_reads.h"
#include "compiler/cpu/memory/local_atomics.h"
#include "compiler/cpu/memory/local_stores.h"
#include "compiler/cpu/memory/prefetch.h"
#include "compiler/cpu/memory/streaming.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/vectorizer.h"
#include "compiler/cpu/workgroup/barriers.h"
#include "compiler/cpu/workgroup/group_loops.h"
#include "compiler/lowering/arithmetic.h"
#include "compiler/lowering/component_accesses.h"
#include "compiler/lowering/tail_recursion.h"
#include "compiler/lowering/unspecified_values.h"
#include "compiler/support/address_space.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

struct Flags {
  cl::OptionCategory category{"Heddle"};
  cl::cat ours{category};

  cl::opt<std::string> file{cl::Positional, cl::Required, ours, cl::desc("<.ll file>")};
  cl::opt<std::string> run{"run", cl::Required, ours, cl::desc("The transformation or analysis")};
  cl::opt<std::string> isa{"isa", cl::init("avx512"), ours,
                           cl::desc("Instruction set, as in HEDDLE_CPU (default: avx512)")};
  cl::opt<unsigned> lanes{"lanes", ours, cl::desc("Lanes of a vector (default: a full register)")};
  cl::opt<unsigned> interleave{"interleave", cl::init(1), ours, cl::desc("Vectors of a packet")};
  cl::opt<bool> masked{"masked", ours, cl::desc("The packet is a masked one")};
  cl::list<unsigned> local{"local", ours, cl::CommaSeparated, cl::desc("Local size, X,Y,Z")};
  cl::list<unsigned> global{"global", ours, cl::CommaSeparated, cl::desc("Global size, X,Y,Z")};
  cl::opt<bool> hot{"hot", ours, cl::desc("The kernel is hot, and so worth more code")};
};

// What a transformation works on.
struct Subject {
  Module& module;
  const Target& target;
  Optimizer& optimizer;
  PacketLayout layout;
  Optimizations optimizations{0};
  Function* function = nullptr;
  protocol::KernelT description;
  WorkItem item;
  // The result is `function`, unless a transformation leaves other functions or a report here.
  std::vector<Function*> results;
  std::string report;
};

enum class Input : std::uint8_t {
  Module,
  Function,
  Item,
  NormalizedItem,  // It has been through normalizeControlFlow.
};

struct Transformation {
  std::string_view name;
  Input input;
  std::function<void(Subject&)> run;
};

// `transform` returns how often it fired.
Transformation optimization(protocol::Optimization which, Input input,
                            unsigned (*transform)(Subject&)) {
  return {protocol::kOptimizations[which.index()], input,
          [=](Subject& s) { s.optimizations.run(which, [&] { return transform(s); }); }};
}

// Runs the target's hooks with all their other optimizations disabled.
Transformation targetOptimization(protocol::Optimization which) {
  return {protocol::kOptimizations[which.index()], Input::Function, [=](Subject& s) {
            s.optimizations = Optimizations(~which.bit());
            s.target.optimizeEarly(*s.function, s.optimizations);
            s.target.optimizeLate(*s.function, s.optimizations);
          }};
}

// The size of the processor's cache must not decide a test.
Streams streamsOf(const Subject& s, AddressMotion& motion) {
  return findStreams(motion, s.target.tuning().minLastCacheSize);
}

// The private copies belong to the loops over groups, so this writes those for scalar packets.
unsigned privatize(Subject& s) {
  const std::vector<PrivatizedBuffer> buffers = markPrivatizedAtomics(s.item);
  s.function = writeGroupLoops(s.item, Plan::scalar(), {.unmasked = s.function}, s.description);
  privatizeAtomics(*s.function, buffers);
  return buffers.size();
}

// The work-item serves as a scalar packet.
void splitBarriers(Subject& s) {
  std::uint64_t memorySize = 0;
  const Regions regions = splitAtBarriers(*s.function, memorySize, s.optimizer, s.optimizations);
  for (const Region& region : regions.regions) {
    s.results.push_back(region.function);
  }
}

void reportShapes(Subject& s) {
  raw_string_ostream report(s.report);
  AddressMotion(*s.function, s.item, s.layout).shapes().print(report);
}

// Pairs each load with each store.
void reportAliases(Subject& s) {
  raw_string_ostream report(s.report);
  const auto accesses = make_pointer_range(instructions(*s.function));
  for (const Instruction* load : make_filter_range(accesses, IsaPred<LoadInst>)) {
    for (const Instruction* store : make_filter_range(accesses, IsaPred<StoreInst>)) {
      const Value* read = getLoadStorePointerOperand(load);
      const Value* written = getLoadStorePointerOperand(store);
      report << '%' << read->getName() << " and %" << written->getName()
             << (mayAlias(read, written) ? ": may alias\n" : ": no alias\n");
    }
  }
}

void reportAddressMotion(Subject& s) {
  raw_string_ostream report(s.report);
  AddressMotion motion(*s.function, s.item, s.layout);
  const auto text = [](std::optional<std::int64_t> bytes) {
    return bytes ? std::to_string(*bytes) : "unknown";
  };
  for (const Instruction& load : make_filter_range(instructions(*s.function), IsaPred<LoadInst>)) {
    report << '%' << load.getName() << ": by lane " << motion.byLane(load).describe()
           << ", by iteration " << text(motion.constantByIteration(load)) << ", by row "
           << text(motion.byRow(load)) << '\n';
  }
}

// In the order of the pipeline, and then the analyses.
std::vector<Transformation> transformations() {
  return {
      {"component-accesses", Input::Module, [](Subject& s) { narrowComponentAccesses(s.module); }},
      {"tail-recursion", Input::Module,
       [](Subject& s) { eliminateTailRecursion(s.module, s.optimizer); }},
      {"unspecified-values", Input::Function,
       [](Subject& s) { defineUnspecifiedValues(*s.function); }},
      {"division-guards", Input::Function, [](Subject& s) { guardDivisions(*s.function); }},

      optimization(
          "unrolling", Input::Item,
          [](Subject& s) { return unrollShortLoops(*s.function, s.item.isHot, s.optimizer); }),
      optimization("if-conversion", Input::NormalizedItem,
                   [](Subject& s) {
                     return ifConvertShortBranches(*s.function, s.item, s.layout, s.target.tuning(),
                                                   s.optimizer);
                   }),
      optimization(
          "row-unrolling", Input::NormalizedItem,
          [](Subject& s) { return unrollRowLoops(*s.function, s.item, s.layout, s.optimizer); }),
      optimization("loop-distribution", Input::Item,
                   [](Subject& s) { return distributeLoops(s.item, s.target, s.optimizer); }),
      optimization("vectorized-search", Input::Item,
                   [](Subject& s) { return vectorizeSearches(s.item, s.target, s.optimizer); }),
      optimization("atomic-privatization", Input::Item, privatize),
      optimization("boundary-versioning", Input::Item,
                   [](Subject& s) {
                     return versionForInterior(*s.function, s.item, s.layout, s.optimizer);
                   }),
      optimization("streaming-stores", Input::NormalizedItem,
                   [](Subject& s) {
                     AddressMotion motion(*s.function, s.item, s.layout);
                     return markStreamingStores(motion, streamsOf(s, motion));
                   }),
      optimization("prefetching", Input::NormalizedItem,
                   [](Subject& s) {
                     AddressMotion motion(*s.function, s.item, s.layout);
                     return insertPrefetches(motion, streamsOf(s, motion), s.target.tuning());
                   }),
      optimization("gather-coalescing", Input::NormalizedItem,
                   [](Subject& s) { return coalesceGathers(*s.function, s.item, s.layout); }),
      {"private-interleaving", Input::Item,
       [](Subject& s) {
         placePrivateVariables(*s.function, s.layout.simd.slots(), 0, s.optimizations);
       }},

      // These two also report the optimizations that are choices within them.
      {"vectorization", Input::Item,
       [](Subject& s) {
         s.function = Vectorizer(s.item, s.target, s.optimizer).vectorize(*s.function, s.layout);
       }},
      {"barrier-splitting", Input::Item, splitBarriers},

      optimization("local-atomics", Input::Function,
                   [](Subject& s) { return unlockLocalAtomics(*s.function); }),
      targetOptimization("wide-products"),
      optimization("dead-local-stores", Input::Function,
                   [](Subject& s) { return dropUnreadLocalStores(*s.function); }),
      optimization("copy-pairing", Input::Function,
                   [](Subject& s) { return pairLocalCopies(*s.function); }),
      optimization("prefetch-spreading", Input::Function,
                   [](Subject& s) { return spreadPrefetches(*s.function, s.target.tuning()); }),
      targetOptimization("machine-forms"),
      targetOptimization("full-stores"),
      targetOptimization("wide-masks"),
      targetOptimization("ternary-logic"),
      optimization("invariant-sums", Input::Function,
                   [](Subject& s) { return hoistInvariantTerms(*s.function); }),
      optimization("lane-reads", Input::Function,
                   [](Subject& s) { return readLanesFromMemory(*s.function, s.target.tuning()); }),

      {"shapes", Input::NormalizedItem, reportShapes},
      {"aliasing", Input::Item, reportAliases},
      {"address-motion", Input::NormalizedItem, reportAddressMotion},
  };
}

Transformation transformationNamed(std::string_view name) {
  std::string known;
  for (const Transformation& transformation : transformations()) {
    if (transformation.name == name) return transformation;
    known.append("\n  ").append(transformation.name);
  }
  throw std::runtime_error("--run takes one of:" + known);
}

// The packet is a piece of one row.
PacketLayout layoutOf(const Flags& flags, const Target& target) {
  const SimdLayout simd{flags.lanes != 0 ? flags.lanes : target.lanes(), flags.interleave};
  if (!isPowerOf2_32(simd.slots()))
    throw std::runtime_error("--lanes and --interleave take powers of two");
  return {.extent = {simd.slots(), 1, 1}, .simd = simd, .isMasked = flags.masked};
}

// Names the parameters that tests refer to, if `function` has those of a work-item.
void nameParameters(Function& function, const Function& kernel) {
  if (function.arg_size() < kFirstArgument + kernel.arg_size()) return;
  function.getArg(kSlot)->setName("slot");
  function.getArg(kPacketMemory)->setName("memory");
  for (const Argument& parameter : kernel.args()) {
    function.getArg(kFirstArgument + parameter.getArgNo())->setName(parameter.getName());
  }
}

void makeItem(Subject& s, const Flags& flags) {
  Function& kernel = *s.function;
  s.description.name = kernel.getName();
  for (const Argument& parameter : kernel.args()) {
    auto& argument = *s.description.arguments.emplace_back(std::make_unique<protocol::ArgumentT>());
    argument.is_restrict = parameter.hasNoAliasAttr();
    if (!parameter.getType()->isPointerTy()) continue;
    const bool isLocal = parameter.getType()->getPointerAddressSpace() == kLocalSpace;
    argument.kind = isLocal ? protocol::ArgumentKind::Local : protocol::ArgumentKind::Buffer;
  }

  protocol::VariantT variant;
  variant.local_size.assign(flags.local.begin(), flags.local.end());
  variant.global_size.assign(flags.global.begin(), flags.global.end());
  if (!flags.local.empty()) variant.local_size.resize(3, 1);
  if (!flags.global.empty()) variant.global_size.resize(3, 1);

  s.item = makeWorkItem(kernel, &variant, s.layout.simd.lanes, s.description, s.optimizations);
  s.item.isHot = flags.hot;
  s.function = s.item.function;
  // Only what the transformation fires is reported.
  s.optimizations = Optimizations(0);
  nameParameters(*s.function, kernel);
}

void transformFunction(const Transformation& transformation, Subject& s, const Flags& flags) {
  const Function& input = *s.function;
  if (transformation.input >= Input::Item) makeItem(s, flags);
  if (transformation.input == Input::NormalizedItem) normalizeControlFlow(*s.function, s.optimizer);
  transformation.run(s);

  outs() << "; @" << input.getName() << ": " << s.optimizations.describe() << '\n' << s.report;
  if (s.results.empty() && s.report.empty()) s.results.push_back(s.function);
  for (Function* result : s.results) {
    if (transformation.input >= Input::Item) nameParameters(*result, input);
    outs() << *result << '\n';
    if (verifyFunction(*result, &errs())) throw std::runtime_error("the result is invalid");
  }
}

void run(const Flags& flags) {
  const Transformation transformation = transformationNamed(flags.run);
  protocol::RequestT request;
  request.isa = flags.isa;
  const std::unique_ptr<Target> target = makeTarget(request);
  const PacketLayout layout = layoutOf(flags, *target);

  LLVMContext context;
  SMDiagnostic error;
  const std::unique_ptr<Module> module = parseAssemblyFile(flags.file, error, context);
  if (!module) error.print(nullptr, errs());
  if (!module || verifyModule(*module, &errs())) throw std::runtime_error("the input is invalid");
  target->adopt(*module);
  Optimizer optimizer(target->machine(), /*isThorough=*/true);

  if (transformation.input == Input::Module) {
    Subject subject{*module, *target, optimizer, layout};
    transformation.run(subject);
    outs() << *module;
    if (verifyModule(*module, &errs())) throw std::runtime_error("the result is invalid");
    return;
  }

  // A transformation may add functions, which are not inputs.
  const SmallVector<Function*> inputs(make_pointer_range(module->getFunctionDefs()));
  for (Function* function : inputs) {
    Subject subject{.module = *module,
                    .target = *target,
                    .optimizer = optimizer,
                    .layout = layout,
                    .function = function};
    transformFunction(transformation, subject, flags);
  }
}

}  // namespace
}  // namespace heddle::compiler

int main(int argc, char** argv) {
  heddle::compiler::Flags flags;
  llvm::cl::HideUnrelatedOptions(flags.category);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Runs one transformation of Heddle's compiler.\n");

  try {
    heddle::compiler::run(flags);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    llvm::errs() << "heddle-opt: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
