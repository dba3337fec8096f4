#include "compiler/frontend/spir.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <array>
#include <bit>

#include "compiler/frontend/bitcode.h"
#include "compiler/frontend/foreign_module.h"
#include "compiler/support/mangling.h"

namespace heddle::compiler {
namespace {

// Pairs SPIR's mangling of each image type with Clang's, which still lacks the access suffix.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kImageTypes{{
    {"11ocl_image1d", "14ocl_image1d"},
    {"11ocl_image2d", "14ocl_image2d"},
    {"11ocl_image3d", "14ocl_image3d"},
    {"16ocl_image1darray", "20ocl_image1d_array"},
    {"16ocl_image2darray", "20ocl_image2d_array"},
    {"17ocl_image1dbuffer", "21ocl_image1d_buffer"},
    {"16ocl_image2ddepth", "20ocl_image2d_depth"},
    {"21ocl_image2darraydepth", "26ocl_image2d_array_depth"},
}};

// SPIR keeps kernel metadata in one named list, where each node starts with its key. Clang attaches
// it to the functions.
void attachKernelMetadata(llvm::Module& module) {
  const llvm::NamedMDNode* kernels = module.getNamedMetadata("opencl.kernels");
  if (kernels == nullptr) return;

  for (const llvm::MDNode* entry : kernels->operands()) {
    if (entry->getNumOperands() == 0) continue;
    auto* kernel = llvm::mdconst::dyn_extract_or_null<llvm::Function>(entry->getOperand(0));
    if (kernel == nullptr || kernel->isDeclaration()) continue;

    for (const llvm::MDOperand& operand : entry->operands().drop_front()) {
      const auto* node = llvm::dyn_cast_or_null<llvm::MDNode>(operand);
      if (node == nullptr || node->getNumOperands() == 0) continue;
      const auto* key = llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0));
      if (key == nullptr) continue;

      const llvm::SmallVector<llvm::Metadata*> values(node->operands().drop_front());
      kernel->setMetadata(key->getString(), llvm::MDNode::get(module.getContext(), values));
    }
    if (!kernel->hasMetadata("kernel_arg_base_type")) {
      kernel->setMetadata("kernel_arg_base_type", kernel->getMetadata("kernel_arg_type"));
    }
  }
}

// Definitions are renamed as declarations are, so that the two still meet.
void modernizeName(llvm::Function& function) {
  std::string name = function.getName().str();
  if (function.isDeclaration() && sourceName(name) == "printf") name = "printf";

  const bool writes = sourceName(name).starts_with("write_image");
  const bool takesImage = name.find("ocl_image") != std::string::npos;
  for (const auto& [old, current] : kImageTypes) {
    if (const std::size_t at = name.find(old); at != std::string::npos) {
      name.replace(at, old.size(), std::string(current) + (writes ? "_wo" : "_ro"));
    }
  }
  // Some producers do not count the image type as a substitution, so their "S_" means "S0_".
  if (writes && takesImage && name.ends_with("S_")) name.insert(name.size() - 1, "0");
  function.setName(name);
}

// OpenCL C takes a shift count modulo the width. SPIR's producers left that to the device.
void maskShiftCounts(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const unsigned bits = instruction.getType()->getScalarSizeInBits();
    if (!instruction.isShift() || !std::has_single_bit(bits)) continue;
    llvm::IRBuilder<> builder(&instruction);
    instruction.setOperand(1, builder.CreateAnd(instruction.getOperand(1), bits - 1));
  }
}

}  // namespace

std::unique_ptr<llvm::Module> readSpir(llvm::StringRef bytes, llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> module = readBitcode(bytes, context);
  attachKernelMetadata(*module);

  for (llvm::Function& function : *module) {
    if (function.getName().starts_with("_Z")) modernizeName(function);
    maskShiftCounts(function);
    // OpenCL C 1.2 has only uniform work-groups.
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) {
      function.addFnAttr("uniform-work-group-size", "true");
    }
  }
  adoptForeignModule(*module);
  return module;
}

}  // namespace heddle::compiler
