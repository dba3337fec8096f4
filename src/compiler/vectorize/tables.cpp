#include "compiler/vectorize/tables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "compiler/vectorize/shuffles.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;

// AVX-512 picks from two registers at once, and AVX2 from one.
unsigned registersPerPermute(const Target& target) {
  return target.hasMaskRegisters() ? 2 : 1;
}

// Words, padded to a power of two of registers.
Values loadWhole(PassWriter& writer, const Table& table) {
  IRBuilder<>& builder = writer.builder;
  const unsigned step = writer.target.registerBytes();
  Value* start = writer.scalar(table.start, 0);

  Values registers;
  for (unsigned first = 0; first < table.bytes; first += step) {
    Type* type = FixedVectorType::get(builder.getInt8Ty(), std::min(step, table.bytes - first));
    Value* bytes = builder.CreateAlignedLoad(
        type, builder.CreatePtrAdd(start, builder.getInt64(first)), Align());
    registers.push_back(builder.CreateBitCast(builder.CreateFreeze(slice(builder, bytes, 0, step)),
                                              writer.wide(builder.getInt32Ty())));
  }
  registers.resize(PowerOf2Ceil(registers.size()), registers.back());
  return registers;
}

Value* pickWords(PassWriter& writer, ArrayRef<Value*> registers, Value* indices) {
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

}  // namespace

std::optional<Table> findTable(Value* pointer, unsigned elementBytes, unsigned lanes, bool isHot,
                               const Target& target) {
  if (!target.hasGather(kWordBytes) || lanes != target.lanes() || elementBytes > kWordBytes)
    return std::nullopt;

  Value* start = getUnderlyingObject(pointer);
  std::uint64_t bytes = 0;
  if (const auto* argument = dyn_cast<Argument>(start)) {
    bytes = argument->getDereferenceableBytes();
  } else if (const auto* variable = dyn_cast<GlobalVariable>(start)) {
    if (!variable->isConstant() || !variable->hasDefinitiveInitializer()) return std::nullopt;
    bytes = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
  }

  const std::uint64_t registers = divideCeil(bytes, target.registerBytes());
  const unsigned permutes = isHot ? 8 : 2;
  if (bytes == 0 || registers > std::uint64_t{permutes} * registersPerPermute(target))
    return std::nullopt;
  return Table{start, static_cast<unsigned>(bytes), static_cast<unsigned>(registers)};
}

Value* lookUp(PassWriter& writer, Addresses& addresses, std::int64_t offset, Type* element) {
  IRBuilder<>& builder = writer.builder;
  const unsigned bits = element->getPrimitiveSizeInBits();
  const std::optional<Table> table =
      findTable(addresses.original(), bits / 8, writer.layout.lanes, writer.isHot, writer.target);
  Value* distances = table ? addresses.distancesFrom(table->start, offset, bits / 8) : nullptr;
  if (distances == nullptr) return nullptr;

  Value* words = pickWords(writer, loadWhole(writer, *table), builder.CreateLShr(distances, 2));
  if (bits < 8 * kWordBytes) {
    words = builder.CreateLShr(words, builder.CreateShl(builder.CreateAnd(distances, 3), 3));
  }
  return builder.CreateTruncOrBitCast(words, writer.wide(element));
}

}  // namespace heddle::compiler
