#include "compiler/frontend/spirv/index.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace heddle::compiler::spirv {
namespace {

Instruction decode(const protocol::SpirvInstruction& words, std::size_t offset) {
  Instruction instruction{.opcode = words.opcode, .operands = words.operands, .offset = offset};
  const auto takeId = [&] {
    const Id id = instruction[0];
    instruction.require(id != 0, "0 is no id");
    instruction.operands = instruction.operands.drop_front();
    return id;
  };

  const Form form = formOf(instruction.opcode);
  if (form.hasResultType) instruction.type = takeId();
  if (form.hasResult) instruction.result = takeId();
  return instruction;
}

std::optional<unsigned> continuedOpcode(unsigned opcode) {
  switch (opcode) {
    case spv::OpTypeStructContinuedINTEL: return spv::OpTypeStruct;
    case spv::OpConstantCompositeContinuedINTEL: return spv::OpConstantComposite;
    case spv::OpSpecConstantCompositeContinuedINTEL: return spv::OpSpecConstantComposite;
    case newer::OpCompositeConstructContinuedINTEL: return spv::OpCompositeConstruct;
    default: return std::nullopt;
  }
}

}  // namespace

Index::Index(const protocol::SpirvModule& module) : generator_(module.header[2] >> 16) {
  std::size_t words = module.header.size();
  for (const protocol::SpirvInstruction& instruction : module.instructions) {
    instructions_.push_back(decode(instruction, words * sizeof(std::uint32_t)));
    words += 1 + instruction.operands.size();
  }
  joinContinuations();
  for (const Instruction& instruction : instructions_) {
    note(instruction);
  }
  declarations_ = instructions().take_until(
      [](const Instruction& instruction) { return instruction.opcode == spv::OpFunction; });
  resolveNamesakes();
}

// An instruction has at most 65,535 words. Those that carry the rest become OpNop.
void Index::joinContinuations() {
  Instruction* start = nullptr;
  for (Instruction& instruction : instructions_) {
    const std::optional<unsigned> continued = continuedOpcode(instruction.opcode);
    if (!continued) {
      start = &instruction;
      continue;
    }
    instruction.require(start != nullptr && start->opcode == continued,
                        "it has nothing to continue");
    std::vector<std::uint32_t>& operands =
        longOperands_.try_emplace(start, start->operands.begin(), start->operands.end())
            .first->second;
    llvm::append_range(operands, instruction.operands);
    start->operands = operands;
    instruction.opcode = spv::OpNop;
  }
}

// A second export stays apart, and is refused when it asks for its name.
void Index::resolveNamesakes() {
  std::map<std::pair<unsigned, std::string>, Id> owners;
  for (const unsigned kind :
       {spv::LinkageTypeExport, spv::LinkageTypeLinkOnceODR, spv::LinkageTypeImport}) {
    for (const Instruction& instruction : instructions_) {
      const Id id = instruction.result;
      const std::optional<Linkage> given = id != 0 ? linkage(id) : std::nullopt;
      if (!given || given->kind != kind || decoration(id, spv::DecorationBuiltIn) != nullptr)
        continue;

      const auto [owner, isFirst] = owners.try_emplace({instruction.opcode, given->name}, id);
      if (!isFirst && kind != spv::LinkageTypeExport) resolved_[id] = owner->second;
    }
  }
}

Id Index::resolve(Id id) const {
  const auto found = resolved_.find(id);
  return found != resolved_.end() ? found->second : id;
}

void Index::note(const Instruction& instruction) {
  if (instruction.result != 0) {
    const bool isNew = definitions_.emplace(instruction.result, &instruction).second;
    instruction.require(isNew, "the id is defined twice");
  }

  if (instruction.opcode == spv::OpName) {
    names_[instruction[0]] = &instruction;
  } else if (instruction.opcode == spv::OpDecorate || instruction.opcode == spv::OpDecorateId) {
    decorations_.emplace(instruction[0], &instruction);
  } else if (instruction.opcode == spv::OpGroupDecorate) {
    const Id group = instruction[0];
    for (const Id target : instruction.operands.drop_front()) {
      decorationGroups_.emplace(target, group);
    }
  }
}

llvm::ArrayRef<Instruction> Index::contentsOf(const Instruction& function) const {
  const llvm::ArrayRef<Instruction> rest(&function + 1, instructions().end());
  const auto contents = rest.take_until([](const Instruction& instruction) {
    return instruction.opcode == spv::OpFunctionEnd || instruction.opcode == spv::OpFunction;
  });
  function.require(contents.end() != rest.end() && contents.end()->opcode == spv::OpFunctionEnd,
                   "it has no OpFunctionEnd");
  return contents;
}

const Instruction& Index::definition(Id id, const Instruction& user) const {
  const auto found = definitions_.find(id);
  user.require(found != definitions_.end(), "%" + llvm::Twine(id) + " is not defined");
  return *found->second;
}

const Instruction& Index::definition(Id id, const Instruction& user, unsigned opcode) const {
  const Instruction& found = definition(id, user);
  if (found.opcode != opcode) user.fail("%" + llvm::Twine(id) + " is no Op" + nameOf("Op", opcode));
  return found;
}

const Instruction* Index::decoration(Id id, unsigned kind,
                                     std::optional<std::uint32_t> first) const {
  llvm::SmallVector<Id> targets{id};
  append_range(targets, make_second_range(llvm::make_range(decorationGroups_.equal_range(id))));
  for (const Id target : targets) {
    for (const auto& [key, found] : llvm::make_range(decorations_.equal_range(target))) {
      if ((*found)[1] == kind && (!first || (*found)[2] == *first)) return found;
    }
  }
  return nullptr;
}

std::optional<Linkage> Index::linkage(Id id) const {
  const Instruction* attributes = decoration(id, spv::DecorationLinkageAttributes);
  if (attributes == nullptr) return std::nullopt;
  return Linkage{attributes->text(2), attributes->operands.back()};
}

std::string Index::name(Id id) const {
  if (const auto found = names_.find(id); found != names_.end()) return found->second->text(1);
  return linkage(id).value_or(Linkage()).name;
}

}  // namespace heddle::compiler::spirv
