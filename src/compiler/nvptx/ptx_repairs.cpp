#include "compiler/nvptx/ptx_repairs.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// The assembler converts a register that holds a floating-point number when a store is narrower
// than it, where LLVM means its low bits. After a mask, it holds an integer.
std::string maskNarrowStore(StringRef line) {
  static const Regex kStore(R"(^(st.*\.b(8|16|32).*\], )(%r([sd]?)[0-9]+);$)");
  SmallVector<StringRef> parts;
  if (!kStore.match(line, &parts)) return line.str();

  const int stored = std::stoi(parts[2].str());
  const int held = parts[4] == "s" ? 16 : parts[4] == "d" ? 64 : 32;
  if (stored == held) return line.str();
  return fmt::format("{{ .reg .b{0} low; and.b{0} low, {1}, {2}; {3}low; }}", held, parts[3].str(),
                     maskTrailingOnes<std::uint64_t>(stored), parts[1].str());
}

// It negates a short in 32 bits and does not narrow it again, so -32768 would become 32768.
std::string widenNegation(StringRef line) {
  static const Regex kNegation(R"(^(neg|abs)\.s16[[:space:]]+(.*), (.*);$)");
  return kNegation.sub(
      R"({ .reg .b32 wide; cvt.s32.s16 wide, \3; \1.s32 wide, wide; cvt.u16.u32 \2, wide; })",
      line);
}

// It converts between local and generic pointers by their base, and so makes something of null.
// LLVM adds such conversions until its last passes.
std::string keepNull(StringRef line) {
  static const Regex kConversion(R"(^(cvta(\.to)?\.shared\.u64)[[:space:]]+(.*), (.*);$)");
  return kConversion.sub(
      R"({ .reg .pred none; setp.eq.b64 none, \4, 0; \1 \3, \4; selp.b64 \3, 0, \3, none; })",
      line);
}

std::string repairInstruction(StringRef line) {
  if (line.starts_with("st.")) return maskNarrowStore(line);
  if (line.starts_with("neg.") || line.starts_with("abs.")) return widenNegation(line);
  return line.starts_with("cvta.") ? keepNull(line) : line.str();
}

}  // namespace

std::string repairPtx(StringRef ptx) {
  std::string result;
  for (const StringRef line : split(ptx, '\n')) {
    const StringRef instruction = line.ltrim();
    result += line.drop_back(instruction.size()).str() + repairInstruction(instruction) + '\n';
  }
  return result;
}

}  // namespace heddle::compiler
