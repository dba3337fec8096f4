#include "compiler/cpu/vectorize/table_permutes.h"

#include "compiler/cpu/vectorize/shuffles.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Loads the table as vectors of 32-bit words, and pads their number to a power of two.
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
  if (registers.size() > writer.target.capabilities().permuteRegisters) {
    const std::size_t half = registers.size() / 2;
    Value* lower = pickWords(writer, registers.take_front(half), indices);
    Value* upper = pickWords(writer, registers.drop_front(half), indices);
    Value* isUpper =
        builder.CreateIsNotNull(builder.CreateAnd(indices, half * writer.layout.lanes));
    return builder.CreateSelect(isUpper, upper, lower);
  }

  return writer.target.permuteWords(builder, registers, indices);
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

}  // namespace

Value* lookUp(PacketWriter& writer, const Table& table, unsigned vectorIndex, Type* element,
              function_ref<Values()> gather) {
  IRBuilder<>& builder = writer.builder;
  Value* start =
      builder.CreatePtrAdd(writer.scalar(table.address.root, 0), builder.getInt64(table.first));
  const auto permuted = [&] { return Values{permute(writer, table, start, vectorIndex, element)}; };
  if (!table.mayBeShorter) return permuted().front();

  // Some active lane reads the table, so all of it is readable if it lies within one page.
  Value* inPage =
      builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt64Ty()), kPageBytes - 1);
  Value* isReadable = builder.CreateICmpULE(inPage, builder.getInt64(kPageBytes - table.bytes));
  return writer.choose(isReadable, permuted, gather).front();
}

}  // namespace heddle::compiler
