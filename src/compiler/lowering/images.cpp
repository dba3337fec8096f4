#include "compiler/lowering/images.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cstring>

#include "protocol/image_formats.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

std::optional<HeddleFormat> fixedFormat(const protocol::VariantT* variant, unsigned index) {
  if (variant == nullptr) return std::nullopt;

  for (const auto& fixed : variant->fixed_arguments) {
    protocol::FormatName name{};
    if (fixed->index != index || fixed->value.size() != sizeof name) continue;
    std::memcpy(&name, fixed->value.data(), sizeof name);
    return protocol::findFormat(name);
  }
  return std::nullopt;
}

class Description {
 public:
  Description(Argument& argument, const protocol::VariantT* variant, bool isWide)
      : argument_(argument) {
    const std::optional<HeddleFormat> format = fixedFormat(variant, argument.getArgNo());
    const HeddleImage known{.format = format.value_or(HeddleFormat{}),
                            .hasFixedFormat = format.has_value(),
                            .isWide = isWide};
    known_ = ConstantDataArray::get(
        argument.getContext(),
        ArrayRef(reinterpret_cast<const std::uint8_t*>(&known), sizeof known));
    firstKnown_ = format ? 0 : offsetof(HeddleImage, hasFixedFormat);
  }

  Value* field(Type* type, const APInt& offset) {
    Function& kernel = *argument_.getParent();
    if (offset.uge(firstKnown_) && offset.ult(offsetof(HeddleImage, size))) {
      return ConstantFoldLoadFromConst(known_, type, offset, kernel.getDataLayout());
    }

    Value*& value = loaded_[{type, offset.getZExtValue()}];
    if (value == nullptr) {
      IRBuilder<> builder(kernel.getContext());
      builder.SetInsertPointPastAllocas(&kernel);
      LoadInst* load = builder.CreateAlignedLoad(
          type, builder.CreateInBoundsPtrAdd(&argument_, builder.getInt(offset)), Align(4));
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
      value = load;
    }
    return value;
  }

 private:
  Argument& argument_;
  Constant* known_;
  std::uint64_t firstKnown_;
  DenseMap<std::pair<Type*, std::uint64_t>, Value*> loaded_;
};

}  // namespace

unsigned foldImageDescriptions(Function& kernel, const protocol::VariantT* variant,
                               const protocol::KernelT& description) {
  DenseMap<const Value*, std::unique_ptr<Description>> images;
  for (Argument& argument : kernel.args()) {
    if (description.arguments[argument.getArgNo()]->kind != protocol::ArgumentKind::Image) continue;
    images[&argument] =
        std::make_unique<Description>(argument, variant, description.wide_addressing);
  }
  if (images.empty()) return 0;

  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr) continue;

    const DataLayout& layout = kernel.getDataLayout();
    APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    const auto image = images.find(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (image == images.end() || offset.uge(sizeof(HeddleImage))) continue;

    load->replaceAllUsesWith(image->second->field(load->getType(), offset));
    load->eraseFromParent();
  }
  return images.size();
}

}  // namespace heddle::compiler
