#include "compiler/cpu/analysis/lookup_tables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;

// Takes a whole object as the table: a constant or local array, or a struct passed by value.
Table wholeObject(Value* pointer) {
  Table table{splitAddress(pointer, [](Value*) { return false; })};
  const auto* variable = dyn_cast<GlobalVariable>(table.address.root);
  if (variable && variable->isConstant() && variable->hasDefinitiveInitializer()) {
    table.bytes = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
  } else if (const auto* argument = dyn_cast<Argument>(table.address.root)) {
    table.bytes = argument->getDereferenceableBytes();
  }
  return table;
}

// Bounds the table by the known bits of the index, as in `colours[byte]` or
// `boxes[256 + (x & 255)]`.
Table reachOfIndex(LoadInst& load, unsigned size, const ShapeAnalysis& shapes) {
  const auto isUniform = [&](Value* value) { return shapes.of(value).isUniform(); };
  const LinearAddress address = splitAddress(load.getPointerOperand(), isUniform);
  if (address.terms.size() != 1 || !isUniform(address.root)) return {};
  // LLVM knows the size of other objects, and would treat a load past the end as undefined
  // behaviour.
  const Value* object = getUnderlyingObject(address.root);
  if (!isa<Argument>(object) || !liesInBuffer(object)) return {};
  if (!is_contained({kGlobalSpace, kConstantSpace, kLocalSpace}, load.getPointerAddressSpace()))
    return {};

  const auto [index, factor] = address.terms.front();
  const KnownBits bits = computeKnownBits(index, load.getDataLayout());
  if (!bits.isNonNegative() || bits.countMaxActiveBits() > 16 || !isUInt<16>(factor)) return {};

  const std::int64_t least = bits.getMinValue().getSExtValue() * factor;
  const std::int64_t most = bits.getMaxValue().getSExtValue() * factor;
  return {address, address.constant + least, static_cast<std::uint64_t>(most - least) + size, true};
}

}  // namespace

std::optional<Table> findTable(LoadInst& load, const ShapeAnalysis& shapes, bool isHot,
                               const Target& target) {
  const unsigned size = load.getDataLayout().getTypeStoreSize(load.getType());
  const unsigned registers = target.capabilities().permuteRegisters;
  if (registers == 0 || shapes.layout().lanes != target.lanes() || size > kWordBytes ||
      !load.isSimple()) {
    return std::nullopt;
  }

  const unsigned permutes =
      isHot ? target.tuning().maxHotTablePermutes : target.tuning().maxTablePermutes;
  const unsigned mostBytes = permutes * registers * target.registerBytes();
  const auto suits = [&](const Table& table) {
    // No element may straddle two words.
    const auto isAligned = [&](std::int64_t distance) { return distance % size == 0; };
    return table.bytes != 0 && table.bytes <= mostBytes &&
           isAligned(table.address.constant - table.first) &&
           all_of(make_second_range(table.address.terms), isAligned);
  };

  if (Table whole = wholeObject(load.getPointerOperand()); suits(whole)) return whole;
  if (!isHot) return std::nullopt;
  const Table reached = reachOfIndex(load, size, shapes);
  return suits(reached) ? std::optional(reached) : std::nullopt;
}

}  // namespace heddle::compiler
