#include "compiler/nvptx/ptx_repairs.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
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

// It mistakes the range of an absolute value, and drops the negation from `max(max(a, -b), c)` when
// it makes one instruction of that. Both are spelled out.
std::string spellOutSign(StringRef operation, unsigned bits, StringRef to, StringRef from) {
  if (operation == "neg")
    return fmt::format("not.b{0} {1}, {2}; add.s{0} {1}, {1}, 1;", bits, to.str(), from.str());
  return fmt::format(
      "{{ .reg .b{0} sign; shr.s{0} sign, {2}, {3}; xor.b{0} {1}, {2}, sign; sub.s{0} {1}, {1}, "
      "sign; }}",
      bits, to.str(), from.str(), bits - 1);
}

std::string repairIntegerSign(StringRef line) {
  static const Regex kSignChange(R"(^(neg|abs)\.s(16|32|64)[[:space:]]+(.*), (.*);$)");
  SmallVector<StringRef> parts;
  if (!kSignChange.match(line, &parts)) return line.str();
  if (parts[2] != "16")
    return spellOutSign(parts[1], std::stoi(parts[2].str()), parts[3], parts[4]);

  // It works on a short in 32 bits and does not narrow it again, so -32768 would become 32768.
  return fmt::format("{{ .reg .b32 wide; cvt.s32.s16 wide, {}; {} cvt.u16.u32 {}, wide; }}",
                     parts[4].str(), spellOutSign(parts[1], 32, "wide", "wide"), parts[3].str());
}

// It converts between local and generic pointers by their base, and so makes something of null.
// LLVM adds such conversions until its last passes.
std::string keepNull(StringRef line) {
  static const Regex kConversion(R"(^(cvta(\.to)?\.shared\.u64)[[:space:]]+(.*), (.*);$)");
  return kConversion.sub(
      R"({ .reg .pred none; setp.eq.b64 none, \4, 0; \1 \3, \4; selp.b64 \3, 0, \3, none; })",
      line);
}

// It negates a float by arithmetic, which flushes a denormal and forgets a NaN's bits. But LLVM
// also makes such instructions of integer logic.
std::string keepBits(StringRef line, const StringSet<>& readAsBits) {
  static const Regex kSignChange(
      R"(^(neg|abs)(\.ftz)?\.f(16|16x2|32|64)[[:space:]]+(.*), (%.*);$)");
  SmallVector<StringRef> parts;
  if (!kSignChange.match(line, &parts) || !readAsBits.contains(parts[4])) return line.str();

  const bool isPair = parts[3] == "16x2";
  const unsigned bits = isPair ? 32 : std::stoi(parts[3].str());
  const std::uint64_t signs = isPair ? 0x80008000 : std::uint64_t{1} << (bits - 1);
  const bool negates = parts[1] == "neg";
  return fmt::format("{}.b{} {}, {}, {:#x};", negates ? "xor" : "and", bits, parts[4].str(),
                     parts[5].str(),
                     negates ? signs : ~signs & maskTrailingOnes<std::uint64_t>(bits));
}

// The registers that something other than floating-point arithmetic reads.
StringSet<> findReadAsBits(StringRef function) {
  constexpr std::array<StringLiteral, 13> kArithmetic{"add",   "sub", "mul",  "fma", "div",
                                                      "min",   "max", "setp", "rcp", "sqrt",
                                                      "rsqrt", "ex2", "cvt"};
  StringSet<> registers;
  for (const StringRef line : split(function, '\n')) {
    const auto [operation, operands] = getToken(line);
    if (is_contained(kArithmetic, operation.split('.').first) &&
        operation.rsplit('.').second.starts_with("f"))
      continue;
    SmallVector<StringRef> words;
    SplitString(operands, words, " \t,;{}[]()+");
    registers.insert_range(ArrayRef(words).drop_front(words.empty() ? 0 : 1));
  }
  return registers;
}

// The registers that hold a 64-bit value shifted by a constant, each with that count.
using Shifts = StringMap<int>;

Shifts findShifts(StringRef function) {
  static const Regex kShift(
      R"(^[[:space:]]*sh[lr]\.[bsu]64[[:space:]]+(%[a-z0-9]+), .*, ([0-9]+);$)");
  Shifts shifts;
  for (const StringRef line : split(function, '\n')) {
    if (SmallVector<StringRef> parts; line.contains("\tsh") && kShift.match(line, &parts))
      shifts[parts[1]] = std::stoi(parts[2].str());
  }
  return shifts;
}

// Runs `instruction`, in which the register `hidden` holds `value`. The assembler cannot see that.
std::string withHidden(unsigned bits, StringRef value, const std::string& instruction) {
  return fmt::format(
      "{{ .reg .b{0} hidden; ld.const.b{0} hidden, [heddle$zero]; xor.b{0} hidden, hidden, {1}; "
      "{2} }}",
      bits, value.str(), instruction);
}

// It takes `(x << 48) + (x >> 16)` for a rotation, even with a minus or a signed shift.
std::string keepSumOfShifts(StringRef line, const Shifts& shifts) {
  static const Regex kSum(R"(^([a-z]+\.s64[[:space:]]+.*, )(.*), (.*);$)");
  SmallVector<StringRef> parts;
  if (shifts.empty() || !kSum.match(line, &parts) ||
      shifts.lookup(parts[2]) + shifts.lookup(parts[3]) != 64)
    return line.str();
  return withHidden(64, parts[3], (parts[1] + parts[2] + ", hidden;").str());
}

// It takes `fmax(fmin(x, 1), 0)` for a saturation, which makes 0 of a NaN.
std::string keepUpperBound(StringRef line) {
  static const Regex kBound(R"(^((min|selp)(\.ftz)?\.[fb]32.*, %r[0-9]+, )0f3F800000(.*)$)");
  SmallVector<StringRef> parts;
  if (!kBound.match(line, &parts)) return line.str();
  return withHidden(32, "0x3F800000", (parts[1] + "hidden" + parts[4]).str());
}

// It takes a choice between -0 and 1 for a truth value, which is +0 or 1.
std::string keepNegativeZero(StringRef line) {
  const auto [before, after] = line.split(" 0f80000000");
  if (after.empty()) return line.str();
  return withHidden(32, "0x80000000", (before + " hidden" + after).str());
}

StringSet<> findConstants(StringRef function) {
  static const Regex kMove(R"(^[[:space:]]*mov\.b32[[:space:]]+(%r[0-9]+), [-0-9])");
  StringSet<> registers;
  for (const StringRef line : split(function, '\n')) {
    if (SmallVector<StringRef> parts; line.contains("\tmov.b32") && kMove.match(line, &parts))
      registers.insert(parts[1]);
  }
  return registers;
}

// It folds an approximation or a shuffle of constants, and the other repairs would miss the result.
std::string keepUnfolded(StringRef line, const StringSet<>& constants) {
  SmallVector<StringRef> operands;
  line.drop_back().split(operands, ", ");
  const auto isConstant = [&](StringRef operand) {
    return constants.contains(operand) || operand.starts_with("0f");
  };
  const bool shuffles = line.starts_with("shfl.");
  if (operands.size() < 2 || !(shuffles ? isConstant(operands[1]) || !operands[1].starts_with("%")
                                        : all_of(drop_begin(operands), isConstant)))
    return line.str();

  const StringRef first = std::exchange(operands[1], "hidden");
  return withHidden(32, first, join(operands, ", ") + ";");
}

// It merges the greater of two shorts with a test of it, and then tests the register's other half.
std::string widenExtreme(StringRef line) {
  static const Regex kExtreme(R"(^(min|max)\.([su])16[[:space:]]+(.*), (.*), (.*);$)");
  return kExtreme.sub(
      R"({ .reg .b16 given; .reg .b32 a, b; mov.b16 given, \4; cvt.\g<2>32.\g<2>16 a, given; )"
      R"(mov.b16 given, \5; cvt.\g<2>32.\g<2>16 b, given; \1.\g<2>32 a, a, b; cvt.u16.u32 \3, a; })",
      line);
}

// It has no atomics for private memory. LLVM makes plain accesses of all but this one.
std::string swapPrivately(StringRef line) {
  static const Regex kSwap(R"(^atom.*\.local\.cas\.(b[0-9]+)[[:space:]]+(.*), (.*), (.*), (.*);$)");
  return kSwap.sub(
      R"({ .reg .\1 old; .reg .pred same; ld.local.\1 old, \3; setp.eq.\1 same, old, \4; )"
      R"(@same st.local.\1 \3, \5; mov.\1 \2, old; })",
      line);
}

// What the repairs need to know about a function's registers.
struct Registers {
  StringSet<> readAsBits;
  StringSet<> constants;
  Shifts shifts;
};

std::string repairInstruction(StringRef line, const Registers& registers) {
  if (line.starts_with("shfl.") || line.contains(".approx.") || line.starts_with("div.full."))
    return keepUnfolded(line, registers.constants);

  const StringRef operation = line.split('.').first;
  if (operation == "st") return maskNarrowStore(line);
  if (operation == "neg" || operation == "abs")
    return repairIntegerSign(keepBits(line, registers.readAsBits));
  if (operation == "add" || operation == "sub") return keepSumOfShifts(line, registers.shifts);
  if (operation == "min" || operation == "max") return keepUpperBound(widenExtreme(line));
  if (operation == "selp") return keepUpperBound(keepNegativeZero(line));
  if (operation == "mov") return keepNegativeZero(line);
  if (operation == "atom") return swapPrivately(line);
  return operation == "cvta" ? keepNull(line) : line.str();
}

}  // namespace

std::string repairPtx(StringRef ptx) {
  std::string result;
  while (!ptx.empty()) {
    // Each function numbers its registers anew.
    const StringRef function = ptx.substr(0, ptx.find("\n.visible .entry", 1));
    ptx = ptx.drop_front(function.size());
    const Registers registers{findReadAsBits(function), findConstants(function),
                              findShifts(function)};
    for (const StringRef line : split(function, '\n')) {
      const StringRef instruction = line.ltrim();
      result += line.drop_back(instruction.size()).str() +
                repairInstruction(instruction, registers) + '\n';
      if (line.starts_with(".address_size")) result += ".const .align 8 .b64 heddle$zero;\n";
    }
  }
  return result;
}

}  // namespace heddle::compiler
