#include "compiler/cpu/analysis/lookup_tables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/cpu/vectorize/shuffles.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;

// AVX-512 picks from two registers at once, and AVX2 from one.
unsigned registersPerPermute(const Target& target) {
  return target.hasMaskRegisters() ? 2 : 1;
}

// Words, padded to a power of two of registers.
Values loadWhole(PacketWriter& writer, Value* start, unsigned size) {
  IRBuilder<>& builder = writer.builder;
  const unsigned step = writer.target.registerBytes();

  Values registers;
  for (unsigned first = 0; first < size; first += step) {
    Type* type = FixedVectorType::get(builder.getInt8Ty(), std::min(step, size - first));
    Value* bytes = builder.CreateAlignedLoad(
        type, builder.CreatePtrAdd(start, builder.getInt64(first)), Align());
    registers.push_back(builder.CreateBitCast(builder.CreateFreeze(slice(builder, bytes, 0, step)),
                                              writer.wide(builder.getInt32Ty())));
  }
  registers.resize(PowerOf2Ceil(registers.size()), registers.back());
  return registers;
}

Value* pickWords(PacketWriter& writer, ArrayRef<Value*> registers, Value* indices) {
  IRBuilder<>& builder = writer.builder;
  if (registers.size() > registersPerPermute(writer.target)) {
    const std::size_t half = registers.size() / 2;
    Value* lower = pickWords(writer, registers.take_front(half), indices);
    Value* upper = pickWords(writer, registers.drop_front(half), indices);
    Value* isUpper =
        builder.CreateIsNotNull(builder.CreateAnd(indices, half * writer.layout.lanes));
    return builder.CreateSelect(isUpper, upper, lower);
  }

  if (registers.size() == 2) {
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                   {registers.front(), indices, registers.back()});
  }
  return builder.CreateIntrinsic(writer.target.hasMaskRegisters()
                                     ? Intrinsic::x86_avx512_permvar_si_512
                                     : Intrinsic::x86_avx2_permd,
                                 {registers.front(), indices});
}

Value* permute(PacketWriter& writer, const Table& table, Value* start, unsigned vectorIndex,
               Type* element) {
  IRBuilder<>& builder = writer.builder;
  Type* type = writer.wide(builder.getInt32Ty());
  Value* distances = ConstantInt::getSigned(type, table.address.constant - table.first, true);
  for (const auto& [index, factor] : table.address.terms) {
    Value* narrow = builder.CreateSExtOrTrunc(writer.vector(index, vectorIndex), type);
    distances = builder.CreateAdd(
        builder.CreateMul(narrow, ConstantInt::getSigned(type, factor, true)), distances);
  }

  Value* words =
      pickWords(writer, loadWhole(writer, start, table.bytes), builder.CreateLShr(distances, 2));
  if (element->getPrimitiveSizeInBits() < 32) {
    words = builder.CreateLShr(words, builder.CreateShl(builder.CreateAnd(distances, 3), 3));
  }
  return builder.CreateTruncOrBitCast(words, writer.wide(element));
}

// A constant or local array, or a struct that was passed by value.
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

// As in `colours[byte]` or `boxes[256 + (x & 255)]`.
Table reachOfIndex(LoadInst& load, unsigned size, const ShapeAnalysis& shapes) {
  const auto isUniform = [&](Value* value) { return shapes.of(value).isUniform(); };
  const LinearAddress address = splitAddress(load.getPointerOperand(), isUniform);
  if (address.terms.size() != 1 || !isUniform(address.root)) return {};
  // LLVM knows the size of other objects, and would take a longer load for a fault.
  if (!isa<Argument>(getUnderlyingObject(address.root))) return {};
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
  if (!target.hasGather(kWordBytes) || shapes.layout().lanes != target.lanes() ||
      size > kWordBytes || !load.isSimple()) {
    return std::nullopt;
  }

  const unsigned mostBytes = (isHot ? 8 : 2) * registersPerPermute(target) * target.registerBytes();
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

Value* lookUp(PacketWriter& writer, const Table& table, unsigned vectorIndex, Type* element,
              function_ref<Values()> gather) {
  IRBuilder<>& builder = writer.builder;
  Value* start =
      builder.CreatePtrAdd(writer.scalar(table.address.root, 0), builder.getInt64(table.first));
  const auto permuted = [&] { return Values{permute(writer, table, start, vectorIndex, element)}; };
  if (!table.mayBeShorter) return permuted().front();

  // Some lane reads from it, so all of it can be read if it lies within one page.
  Value* inPage =
      builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt64Ty()), kPageBytes - 1);
  Value* isReadable = builder.CreateICmpULE(inPage, builder.getInt64(kPageBytes - table.bytes));
  return writer.choose(isReadable, permuted, gather).front();
}

}  // namespace heddle::compiler
