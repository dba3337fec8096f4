#include "compiler/cpu/debug/explanation.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/plan/plan.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/remarks.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

StringRef wordsFor(Finding finding) {
  switch (finding) {
    case Finding::Contiguous: return "contiguous: one vector access serves all lanes";
    case Finding::Shuffled: return "strided: a few vector accesses and shuffles serve all lanes";
    case Finding::Tested:
      return "tested: vector accesses if a test at run time finds the lanes in order, else lane by "
             "lane";
    case Finding::Gather:
      return "gather: each lane loads from a place of its own\n"
             "      Let neighbouring work-items read neighbouring elements.";
    case Finding::AtBorder:
      return "border: the index is clamped or wrapped, so each lane has an address of its own\n"
             "      Pad the array, or let only the work-items at its border take this path.";
    case Finding::Indirect:
      return "indirect: the index comes from memory, so each lane has an address of its own\n"
             "      Sort the data so that neighbouring work-items need neighbouring elements.";
    case Finding::Scatter:
      return "scatter: each lane stores to a place of its own\n"
             "      Let neighbouring work-items write neighbouring elements.";
    case Finding::PerLane:
      return "per lane: this has no vector form, and runs once for each work-item\n"
             "      Move it out of loops, or let one work-item do it for its group.";
    case Finding::DivergentLoop:
      return "divergent loop: lanes that have finished wait for the slowest\n"
             "      Give neighbouring work-items similar numbers of iterations.";
    case Finding::KeptAcrossBarrier:
      return "kept across a barrier: this value goes through memory for each work-item\n"
             "      Compute it after the barrier, or remove the barrier.";
  }
  return "";
}

std::string describe(const WorkItem& item, const Plan& plan, const Tuning& tuning) {
  const PacketLayout& packet = plan.largest();
  if (!packet.isScalar()) {
    return formatv("vectorized along dimension {0} with {1} lanes, {2} work-items at once",
                   packet.order[0], packet.simd.lanes, packet.simd.slots());
  }
  if (!item.optimizations->allows("vectorization"))
    return "scalar, since vectorization is disabled";
  if (waitsForOthers(*item.function)) {
    return "scalar, since a work-item may wait for another\n"
           "  Use a barrier or an atomic update instead of a loop that polls.";
  }
  if (hasLargePrivateArrays(*item.function, tuning)) {
    return "scalar, since its private arrays would not fit the cache once for each lane\n"
           "  Make them smaller, or move tables to constant memory.";
  }
  if (item.groupSize && (*item.groupSize)[0] < 4) {
    return "scalar, since its groups are too narrow to fill a vector\n  Require a wider group.";
  }
  return "scalar, since gathers, scatters and work per lane would cost more than vectors save\n"
         "  Let neighbouring work-items use neighbouring elements.";
}

}  // namespace

class Explanation::Listener : public DiagnosticHandler {
 public:
  struct Line {
    std::string text;
    std::set<Finding> findings;
  };

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (diagnostic.getKind() != Remark::kind()) return earlier->handleDiagnostics(diagnostic);

    const auto& remark = static_cast<const Remark&>(diagnostic);
    const protocol::PlaceT place = placeOf(remark.location);
    Line& line = lines[{place.file, place.line}];
    line.text = place.text;
    line.findings.insert(remark.finding);
    return true;
  }

  std::unique_ptr<DiagnosticHandler> earlier;
  std::map<std::pair<std::string, unsigned>, Line> lines;
};

Explanation::Explanation(Function& kernel)
    : context_(kernel.getContext()), heading_("kernel " + demangle(kernel.getName()) + ": ") {
  auto listener = std::make_unique<Listener>();
  listener_ = listener.get();
  listener->earlier = context_.getDiagnosticHandler();
  context_.setDiagnosticHandler(std::move(listener));
}

Explanation::~Explanation() {
  auto earlier = std::move(listener_->earlier);
  context_.setDiagnosticHandler(std::move(earlier));
}

void Explanation::notePlan(const WorkItem& item, const Plan& plan, const Tuning& tuning) {
  heading_ += describe(item, plan, tuning);
}

std::string Explanation::text(const Optimizations& optimizations) const {
  std::string text = heading_ + '\n';
  for (const auto& [place, line] : listener_->lines) {
    text += place.second != 0
                ? formatv("  {0}:{1}: {2}\n", place.first, place.second, line.text).str()
                : "  code merged from several lines:\n";
    for (const Finding finding : line.findings) {
      text += formatv("    {0}\n", wordsFor(finding));
    }
  }
  return text + "  optimizations: " + optimizations.describe() + '\n';
}

}  // namespace heddle::compiler
