#include "compiler/frontend/spirv_simplifier.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

namespace heddle::compiler {
namespace {

using protocol::SpirvInstruction;
using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

// Removes a memory access mask and its alignment, if any, from the front of `words`. Returns them.
Words takeMemoryOperands(Words& words) {
  if (words.empty()) return {};
  const auto end = words.begin() + ((words[0] & spv::MemoryAccessAlignedMask) != 0 ? 2 : 1);
  Words taken(words.begin(), end);
  words.erase(words.begin(), end);
  return taken;
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words literal(std::string_view text) {
  Words words((text.size() / sizeof(std::uint32_t)) + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
}

// Drops the Nontemporal hint, since the translator accepts only the exact masks that it knows.
Words withoutCacheHint(Words operands, std::size_t mask) {
  if (operands.size() <= mask) return operands;
  operands[mask] &= ~spv::ImageOperandsNontemporalMask;
  if (operands[mask] == 0) operands.pop_back();
  return operands;
}

// The translator refuses these declarations, and does not need them.
bool isUnknownDeclaration(const SpirvInstruction& instruction) {
  const auto& [opcode, operands] = instruction;
  if (opcode == spv::OpCapability) {
    return operands[0] == spv::CapabilityShaderClockKHR ||
           operands[0] == spv::CapabilityAtomicFloat16AddEXT;
  }
  return opcode == spv::OpExtension && (operands == literal("SPV_KHR_shader_clock") ||
                                        operands == literal("SPV_EXT_shader_atomic_float16_add"));
}

class Simplifier {
 public:
  explicit Simplifier(protocol::SpirvModule& module)
      : module_(module), original_(std::exchange(module.instructions, {})) {
    for (const SpirvInstruction& instruction : original_) {
      bool hasResult = false;
      bool hasType = false;
      spv::HasResultAndType(static_cast<spv::Op>(instruction.opcode), &hasResult, &hasType);
      if (hasResult) definitions_[instruction.operands[hasType ? 1 : 0]] = &instruction;
    }
  }

  void run() {
    for (const SpirvInstruction& instruction : original_) {
      if (instruction.opcode == spv::OpFunction && word_ == 0) {
        declareWord();
        if (std::ranges::count(original_, spv::OpReadClockKHR, &SpirvInstruction::opcode) != 0)
          declareClock();
      }
      if (!isUnknownDeclaration(instruction)) rewrite(instruction.opcode, instruction.operands);
    }
  }

 private:
  const SpirvInstruction& definition(Id id) const { return *definitions_.at(id); }
  Id typeOf(Id value) const { return definition(value).operands[0]; }
  Id newId() { return module_.header[3]++; }

  void emit(std::uint32_t opcode, Words operands) {
    module_.instructions.push_back({opcode, std::move(operands)});
  }

  Id compute(spv::Op opcode, Id type, const Words& operands) {
    const Id result = newId();
    emit(opcode, joined({type, result}, operands));
    return result;
  }

  // The translator does not mind a second declaration of a type.
  void declareWord() {
    word_ = newId();
    emit(spv::OpTypeInt, {word_, 64, 0});
    one_ = compute(spv::OpConstant, word_, {1, 0});
  }

  // Imports clock_read_device, which serves every scope since they share one clock.
  void declareClock() {
    const Id signature = newId();
    clock_ = newId();
    emit(spv::OpDecorate, joined(joined({clock_, spv::DecorationLinkageAttributes},
                                        literal("_Z17clock_read_devicev")),
                                 {spv::LinkageTypeImport}));
    emit(spv::OpTypeFunction, {signature, word_});
    emit(spv::OpFunction, {word_, clock_, spv::FunctionControlMaskNone, signature});
    emit(spv::OpFunctionEnd, {});
  }

  void rewrite(std::uint32_t opcode, const Words& operands) {
    switch (opcode) {
      case spv::OpDecorateString:
      case spv::OpMemberDecorateString: return;
      case spv::OpConstantNull: return nullConstant(operands[0], operands[1]);
      case spv::OpExpectKHR:
        return emit(spv::OpCopyObject, {operands[0], operands[1], operands[2]});
      case spv::OpPtrEqual: return comparePointers(spv::OpIEqual, operands);
      case spv::OpPtrNotEqual: return comparePointers(spv::OpINotEqual, operands);
      case spv::OpPtrDiff: return subtractPointers(operands);
      case spv::OpCopyMemory: return copyMemory(operands);
      case spv::OpCopyMemorySized: return copySizedMemory(operands);
      case spv::OpReadClockKHR:
        return emit(spv::OpBitcast,
                    {operands[0], operands[1], compute(spv::OpFunctionCall, word_, {clock_})});
      case spv::OpImageSampleExplicitLod:
      case spv::OpImageRead: return emit(opcode, withoutCacheHint(operands, 4));
      case spv::OpImageWrite: return emit(opcode, withoutCacheHint(operands, 3));
      case spv::OpVectorShuffle: return shuffle(operands);
      case spv::OpCopyLogical:
        return emit(spv::OpCopyObject, {operands[0], operands[1],
                                        convert(operands[2], typeOf(operands[2]), operands[0])});
      default: return emit(opcode, operands);
    }
  }

  void nullConstant(Id type, Id result) {
    const auto& [kind, details] = definition(type);
    if (kind == spv::OpTypeBool) return emit(spv::OpConstantFalse, {type, result});
    if (kind != spv::OpTypeInt && kind != spv::OpTypeFloat)
      return emit(spv::OpConstantNull, {type, result});
    emit(spv::OpConstant, joined({type, result}, Words((details[1] + 31) / 32)));
  }

  Id address(Id pointer) { return compute(spv::OpConvertPtrToU, word_, {pointer}); }

  Id bytesBetween(Id first, Id second) {
    return compute(spv::OpISub, word_, {address(first), address(second)});
  }

  void comparePointers(spv::Op comparison, const Words& operands) {
    emit(comparison, {operands[0], operands[1], address(operands[2]), address(operands[3])});
  }

  Id sizeOfPointee(Id pointer) {
    return bytesBetween(compute(spv::OpPtrAccessChain, typeOf(pointer), {pointer, one_}), pointer);
  }

  void subtractPointers(const Words& operands) {
    const Id elements = compute(
        spv::OpSDiv, word_, {bytesBetween(operands[2], operands[3]), sizeOfPointee(operands[3])});
    const bool narrows = definition(operands[0]).operands[1] < 64;
    emit(narrows ? spv::OpSConvert : spv::OpCopyObject, {operands[0], operands[1], elements});
  }

  void copyMemory(const Words& operands) {
    Words rest(operands.begin() + 2, operands.end());
    const Id pointee = definition(typeOf(operands[1])).operands[2];
    // Copy an aggregate as bytes, since the padding of a struct may hold part of a union.
    const std::uint32_t kind = definition(pointee).opcode;
    if (kind == spv::OpTypeStruct || kind == spv::OpTypeArray)
      return copySizedMemory(joined({operands[0], operands[1], sizeOfPointee(operands[1])}, rest));

    const Words writing = takeMemoryOperands(rest);
    const Words reading = rest.empty() ? writing : takeMemoryOperands(rest);
    const Id value = compute(spv::OpLoad, pointee, joined({operands[1]}, reading));
    emit(spv::OpStore, joined({operands[0], value}, writing));
  }

  // The translator takes only one set of memory operands for both pointers.
  void copySizedMemory(const Words& operands) {
    Words rest(operands.begin() + 3, operands.end());
    Words both = takeMemoryOperands(rest);
    if (!rest.empty()) both = {(both[0] | rest[0]) & spv::MemoryAccessVolatileMask};
    emit(spv::OpCopyMemorySized, joined({operands[0], operands[1], operands[2]}, both));
  }

  // The translator needs both source vectors to have the same length.
  void shuffle(const Words& operands) {
    if (typeOf(operands[2]) == typeOf(operands[3])) return emit(spv::OpVectorShuffle, operands);

    constexpr std::uint32_t kUndefined = 0xFFFFFFFF;
    const Id componentType = definition(operands[0]).operands[1];
    const std::uint32_t firstSize = definition(typeOf(operands[2])).operands[2];
    Id result = compute(spv::OpUndef, operands[0], {});
    for (std::uint32_t index = 0; index + 4 < operands.size(); ++index) {
      const std::uint32_t source = operands[index + 4];
      if (source == kUndefined) continue;
      const Words place =
          source < firstSize ? Words{operands[2], source} : Words{operands[3], source - firstSize};
      const Id component = compute(spv::OpCompositeExtract, componentType, place);
      result = compute(spv::OpCompositeInsert, operands[0], {component, result, index});
    }
    emit(spv::OpCopyObject, {operands[0], operands[1], result});
  }

  Id memberType(Id type, std::uint32_t index) const {
    const auto& [kind, details] = definition(type);
    return details[kind == spv::OpTypeArray ? 1 : 1 + index];
  }

  // Converts member by member between two arrays or structures of the same shape.
  Id convert(Id value, Id from, Id to) {
    if (from == to) return value;

    const auto& [kind, details] = definition(to);
    const std::size_t count =
        kind == spv::OpTypeArray ? definition(details[2]).operands.at(2) : details.size() - 1;
    Id result = compute(spv::OpUndef, to, {});
    for (std::uint32_t index = 0; index < count; ++index) {
      const Id member = compute(spv::OpCompositeExtract, memberType(from, index), {value, index});
      result =
          compute(spv::OpCompositeInsert, to,
                  {convert(member, memberType(from, index), memberType(to, index)), result, index});
    }
    return result;
  }

  protocol::SpirvModule& module_;
  std::vector<SpirvInstruction> original_;
  std::unordered_map<Id, const SpirvInstruction*> definitions_;
  // These are the 64-bit integer type that holds addresses, and its constant 1.
  Id word_ = 0;
  Id one_ = 0;
  Id clock_ = 0;
};

}  // namespace

void simplifySpirv(protocol::SpirvModule& module) {
  Simplifier(module).run();
}

}  // namespace heddle::compiler
