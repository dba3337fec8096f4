#include "compiler/frontend/kernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/recorded_options.h"
#include "compiler/lowering/hidden_kernels.h"
#include "compiler/support/build_error.h"
#include "compiler/support/type_names.h"
#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

using protocol::Access;
using protocol::AddressSpace;
using protocol::ArgumentKind;

constexpr std::uint32_t kHandleSize = 8;

std::vector<std::uint32_t> numbers(const llvm::Function& kernel, llvm::StringRef key) {
  std::vector<std::uint32_t> result;
  if (const llvm::MDNode* node = kernel.getMetadata(key)) {
    for (const llvm::MDOperand& operand : node->operands()) {
      if (const auto* number = llvm::mdconst::dyn_extract<llvm::ConstantInt>(operand)) {
        result.push_back(number->getZExtValue());
      }
    }
  }
  return result;
}

std::string attributesOf(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const std::string key :
       {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
    const std::vector<std::uint32_t> values = numbers(kernel, key);
    if (values.empty()) continue;
    const auto texts = llvm::map_range(values, [](std::uint32_t n) { return std::to_string(n); });
    attributes.push_back(key + "(" + llvm::join(texts, ",") + ")");
  }

  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    const llvm::Type& type = *llvm::cast<llvm::ValueAsMetadata>(hint->getOperand(0))->getType();
    const bool isSigned = numbers(kernel, "vec_type_hint").back() != 0;
    attributes.push_back("vec_type_hint(" + typeName(type, isSigned) + ")");
  }
  return llvm::join(attributes, " ");
}

AddressSpace addressSpaceOf(const llvm::Argument& parameter, ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::Local: return AddressSpace::Local;
    case ArgumentKind::Image:
    case ArgumentKind::Pipe: return AddressSpace::Global;
    case ArgumentKind::Buffer:
      return parameter.getType()->getPointerAddressSpace() == 2 ? AddressSpace::Constant
                                                                : AddressSpace::Global;
    default: return AddressSpace::Private;
  }
}

ArgumentKind kindOf(const llvm::Argument& parameter) {
  const llvm::Type* type = parameter.getType();
  if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type)) {
    return llvm::StringSwitch<ArgumentKind>(handle->getName())
        .Case("spirv.Image", ArgumentKind::Image)
        .Case("spirv.Sampler", ArgumentKind::Sampler)
        .Case("spirv.Pipe", ArgumentKind::Pipe)
        .Case("spirv.Queue", ArgumentKind::Queue)
        .Default(ArgumentKind::Value);
  }
  if (!type->isPointerTy() || parameter.hasByValAttr()) return ArgumentKind::Value;
  return type->getPointerAddressSpace() == 3 ? ArgumentKind::Local : ArgumentKind::Buffer;
}

// Appends the argument to the kernel's argument block.
void place(const llvm::Argument& parameter, protocol::ArgumentT& argument,
           protocol::KernelT& kernel) {
  const llvm::DataLayout& layout = parameter.getParent()->getDataLayout();
  llvm::Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();

  std::uint64_t size = kHandleSize;
  llvm::Align alignment(kHandleSize);
  if (!type->isTargetExtTy()) {
    size = layout.getTypeAllocSize(type);
    alignment = layout.getABITypeAlign(type);
  }
  if (parameter.hasByValAttr()) {
    alignment = std::max(alignment, parameter.getParamAlign().valueOrOne());
  }

  const std::uint64_t offset = llvm::alignTo(
      kernel.arguments_size, std::min(alignment, llvm::Align(protocol::kMemoryAlignment)));
  if (offset + size > std::numeric_limits<std::int32_t>::max()) {
    throw BuildError("the arguments of kernel '" + kernel.name + "' are too large");
  }
  argument.offset = offset;
  argument.size = size;
  kernel.arguments_size = offset + size;
}

std::unique_ptr<protocol::ArgumentT> describeArgument(const llvm::Argument& parameter) {
  auto argument = std::make_unique<protocol::ArgumentT>();
  argument->kind = kindOf(parameter);
  argument->address_space = addressSpaceOf(parameter, argument->kind);
  argument->name = argumentText(parameter, "kernel_arg_name");
  argument->type_name = argumentText(parameter, "kernel_arg_type");
  argument->access = llvm::StringSwitch<Access>(argumentText(parameter, "kernel_arg_access_qual"))
                         .Case("read_only", Access::ReadOnly)
                         .Case("write_only", Access::WriteOnly)
                         .Case("read_write", Access::ReadWrite)
                         .Default(Access::None);

  const llvm::StringRef qualifiers = argumentText(parameter, "kernel_arg_type_qual");
  argument->is_const = qualifiers.contains("const");
  argument->is_restrict = qualifiers.contains("restrict");
  argument->is_volatile = qualifiers.contains("volatile");
  return argument;
}

std::unique_ptr<protocol::KernelT> describeKernel(const llvm::Function& function) {
  auto kernel = std::make_unique<protocol::KernelT>();
  kernel->name = function.getName();
  kernel->hidden = isHiddenKernel(function);
  kernel->attributes = attributesOf(function);
  kernel->needs_uniform_groups = needsUniformGroups(function);
  kernel->flushes_denormals = flushesDenormals(*function.getParent());

  kernel->required_group_size = numbers(function, "reqd_work_group_size");
  if (!kernel->required_group_size.empty()) kernel->required_group_size.resize(3, 1);
  if (const auto size = numbers(function, "intel_reqd_sub_group_size"); !size.empty()) {
    kernel->required_sub_group_size = size.front();
  }

  if (const auto count = numbers(function, "reqd_num_sub_groups"); !count.empty()) {
    kernel->required_sub_group_count = count.front();
  }

  for (const llvm::Argument& parameter : function.args()) {
    place(parameter, *kernel->arguments.emplace_back(describeArgument(parameter)), *kernel);
  }
  return kernel;
}

}  // namespace

llvm::StringRef argumentText(const llvm::Argument& parameter, llvm::StringRef key) {
  const llvm::MDNode* node = parameter.getParent()->getMetadata(key);
  if (node == nullptr || parameter.getArgNo() >= node->getNumOperands()) return {};
  const auto* text = llvm::dyn_cast<llvm::MDString>(node->getOperand(parameter.getArgNo()));
  return text != nullptr ? text->getString() : "";
}

std::vector<std::unique_ptr<protocol::KernelT>> describeKernels(const llvm::Module& program) {
  std::vector<std::unique_ptr<protocol::KernelT>> kernels;
  for (const llvm::Function& function : program) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration()) {
      kernels.push_back(describeKernel(function));
    }
  }
  return kernels;
}

}  // namespace heddle::compiler
