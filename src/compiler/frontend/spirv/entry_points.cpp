#include "compiler/frontend/spirv/entry_points.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/frontend/spirv/families.h"
#include "compiler/frontend/spirv/functions.h"
#include "compiler/support/address_space.h"
#include "compiler/support/type_names.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Function;
using llvm::Metadata;

// SPIR-V's integers have no sign, and its structs need no name.
std::string sourceType(Translation& translation, Id id, const Instruction& user,
                       bool isPointee = false) {
  const Instruction& type = translation.index.definition(id, user);
  switch (type.opcode) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
    case spv::OpTypeVector: return typeName(*translation.types.get(id, user), true);
    case spv::OpTypePointer:
      return (isPointee ? "void" : sourceType(translation, type[1], type, true)) + "*";
    case newer::OpTypeUntypedPointerKHR: return "void*";
    case spv::OpTypeImage: return imageName(type) + "_t";
    case spv::OpTypeSampler: return "sampler_t";
    case spv::OpTypeQueue: return "queue_t";
    case spv::OpTypeStruct: {
      std::string name = translation.index.name(id);
      std::ranges::replace(name, '.', ' ');
      return name.empty() ? "struct" : name;
    }
    default: return "void";
  }
}

struct Description {
  std::string name;
  std::string type;
  std::string access = "none";
  std::string qualifiers;
};

Description describe(Translation& translation, const Instruction& declaration,
                     const llvm::Argument& parameter) {
  static constexpr std::array kAccesses{"read_only", "write_only", "read_write"};
  const Index& index = translation.index;
  const Instruction& type = index.definition(declaration.type, declaration);
  Description description{.name = index.name(declaration.result),
                          .type = sourceType(translation, type.result, declaration)};

  if (type.opcode == spv::OpTypeImage) {
    description.access = kAccesses[imageAccess(type)];
  } else if (type.opcode == spv::OpTypePipe) {
    description.access = kAccesses[type[0] == spv::AccessQualifierReadOnly ? 0 : 1];
    description.qualifiers = "pipe";
  } else if (parameter.hasByValAttr()) {
    description.type.pop_back();
  } else if (parameter.getType()->isPointerTy()) {
    const unsigned space = parameter.getType()->getPointerAddressSpace();
    declaration.require(space != kPrivateSpace && space != kGenericSpace,
                        "a kernel's pointer must be to global, constant or local memory");
    if (space == kConstantSpace ||
        index.decoration(declaration.result, spv::DecorationFuncParamAttr,
                         spv::FunctionParameterAttributeNoWrite))
      description.qualifiers += "const ";
    if (parameter.hasNoAliasAttr()) description.qualifiers += "restrict ";
    if (index.decoration(declaration.result, spv::DecorationVolatile))
      description.qualifiers += "volatile ";
  }
  return description;
}

void describeParameters(Translation& translation, const Instruction& header, Function& body) {
  std::vector<Description> descriptions;
  for (auto [declaration, parameter] :
       llvm::zip_equal(parametersOf(translation.index, header), body.args())) {
    descriptions.push_back(describe(translation, *declaration, parameter));
  }

  for (const auto& [key, field] : {std::pair{"kernel_arg_name", &Description::name},
                                   {"kernel_arg_type", &Description::type},
                                   {"kernel_arg_base_type", &Description::type},
                                   {"kernel_arg_access_qual", &Description::access},
                                   {"kernel_arg_type_qual", &Description::qualifiers}}) {
    llvm::SmallVector<Metadata*> texts;
    for (const Description& description : descriptions) {
      texts.push_back(llvm::MDString::get(body.getContext(), description.*field));
    }
    body.setMetadata(key, llvm::MDNode::get(body.getContext(), texts));
  }
}

void setNumbers(const Operation& mode, Function& body, llvm::StringRef key, unsigned count) {
  llvm::SmallVector<Metadata*> numbers;
  for (unsigned index = 0; index < count; ++index) {
    const std::uint64_t number =
        mode.opcode == spv::OpExecutionModeId ? mode.number(index) : mode.literal(index);
    if (number == 0 && key.ends_with("_hint")) return;
    mode.require(number != 0 && llvm::isUInt<32>(number), "a size must be from 1 to 2^32 - 1");
    numbers.push_back(llvm::ConstantAsMetadata::get(mode.builder.getInt32(number)));
  }
  body.setMetadata(key, llvm::MDNode::get(body.getContext(), numbers));
}

void setVectorHint(const Operation& mode, Function& body) {
  llvm::IRBuilder<>& builder = mode.builder;
  const std::array<llvm::Type*, 7> scalars{
      builder.getInt8Ty(), builder.getInt16Ty(), builder.getInt32Ty(), builder.getInt64Ty(),
      builder.getHalfTy(), builder.getFloatTy(), builder.getDoubleTy()};
  const unsigned scalar = mode.literal(0) & 0xFFFF;
  const unsigned components = mode.literal(0) >> 16;
  mode.require(scalar < scalars.size(), "there is no such type");

  llvm::Type* type = scalars[scalar];
  if (components > 1) type = llvm::FixedVectorType::get(type, components);
  body.setMetadata("vec_type_hint",
                   llvm::MDNode::get(body.getContext(),
                                     {llvm::ConstantAsMetadata::get(llvm::PoisonValue::get(type)),
                                      llvm::ConstantAsMetadata::get(builder.getInt32(1))}));
}

// The modes that are not named here are hints, or ask for what a kernel does anyway.
void applyMode(const Operation& mode, unsigned kind, Function& body) {
  switch (kind) {
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId: return setNumbers(mode, body, "reqd_work_group_size", 3);
    case spv::ExecutionModeLocalSizeHint:
    case spv::ExecutionModeLocalSizeHintId:
      return setNumbers(mode, body, "work_group_size_hint", 3);
    case spv::ExecutionModeSubgroupSize:
      return setNumbers(mode, body, "intel_reqd_sub_group_size", 1);
    case spv::ExecutionModeSubgroupsPerWorkgroup:
    case spv::ExecutionModeSubgroupsPerWorkgroupId:
      return setNumbers(mode, body, "reqd_num_sub_groups", 1);
    case spv::ExecutionModeVecTypeHint: return setVectorHint(mode, body);
    default: return;
  }
}

// Producers list the function of a block as an entry point too, though no host could call it.
bool isBlock(const Function& body) {
  return !body.arg_empty() &&
         body.getArg(0)->getType() == llvm::PointerType::get(body.getContext(), kGenericSpace);
}

}  // namespace

std::vector<EntryPoint> translateEntryPoints(Translation& translation) {
  llvm::SmallPtrSet<const Function*, 4> uncallable;
  for (const Instruction& mode : translation.index.declarations()) {
    if (mode.opcode != spv::OpExecutionMode && mode.opcode != spv::OpExecutionModeId) continue;
    Function& body = translation.functionOf(mode[0], mode);
    applyMode(Operation(translation, mode, 2), mode[1], body);

    if (mode[1] == spv::ExecutionModeInitializer) {
      mode.require(body.arg_empty(), "an initializer takes no arguments");
      llvm::appendToGlobalCtors(translation.module, &body, 0xFFFF);
    }
    if (mode[1] == spv::ExecutionModeInitializer || mode[1] == spv::ExecutionModeFinalizer)
      uncallable.insert(&body);
  }

  std::vector<EntryPoint> entryPoints;
  llvm::StringSet<> names;
  for (const Instruction& entry : translation.index.declarations()) {
    if (entry.opcode != spv::OpEntryPoint) continue;
    Function& body = translation.functionOf(entry[1], entry);
    const std::string name = entry.text(2);
    entry.require(entry[0] == spv::ExecutionModelKernel, "the execution model must be Kernel");
    entry.require(body.getReturnType()->isVoidTy() && !body.isDeclaration(),
                  "a kernel has a body and returns nothing");
    entry.require(!name.empty() && !name.starts_with("llvm.") && names.insert(name).second,
                  "a kernel cannot have the name '" + name + "'");
    if (uncallable.contains(&body) || isBlock(body)) continue;

    describeParameters(translation, translation.index.definition(entry[1], entry), body);
    entryPoints.push_back({name, &body});
  }
  return entryPoints;
}

}  // namespace heddle::compiler::spirv
