#include "compiler/cpu/workgroup/kernel_entry.h"

#include <llvm/IR/Module.h>

#include "compiler/cpu/item/alignment.h"
#include "compiler/cpu/item/launch_fields.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

Value* unpack(IRBuilder<>& builder, const protocol::ArgumentT& argument, Type* type, Value* block,
              Value* localMemory) {
  if (argument.kind == protocol::ArgumentKind::Local) {
    Value* offset = readField(builder, builder.getInt64Ty(), block, argument.offset);
    return builder.CreateAddrSpaceCast(builder.CreatePtrAdd(localMemory, offset), type);
  }
  const bool isStruct = argument.kind == protocol::ArgumentKind::Value && type->isPointerTy();
  if (isStruct) return builder.CreatePtrAdd(block, builder.getInt64(argument.offset));
  return readField(builder, type, block, argument.offset);
}

}  // namespace

Function* declareBody(const WorkItem& item, protocol::KernelT& description) {
  Module& module = *item.function->getParent();
  IRBuilder<> builder(module.getContext());
  Type* pointer = builder.getPtrTy();
  Type* group = builder.getInt64Ty();
  auto* entryType = FunctionType::get(
      builder.getVoidTy(), {pointer, pointer, builder.getPtrTy(kLocalSpace), pointer, group, group},
      false);
  Function* entry = Function::Create(entryType, GlobalValue::ExternalLinkage, 0,
                                     symbolOf(description.name, "entry"), &module);
  description.symbol = entry->getName();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));

  Value* block = entry->getArg(1);
  Value* localMemory = entry->getArg(2);
  SmallVector<Value*> values{entry->getArg(0), localMemory, entry->getArg(3), entry->getArg(4),
                             entry->getArg(5)};
  for (auto [index, argument] : enumerate(description.arguments)) {
    Type* type = item.function->getArg(kFirstArgument + index)->getType();
    values.push_back(unpack(builder, *argument, type, block, localMemory));
  }
  for (const auto [offset, alignment] : item.localPlaces) {
    values.push_back(alignUp(builder, builder.CreatePtrAdd(localMemory, builder.getInt64(offset)),
                             Align(alignment)));
  }

  SmallVector<Type*> types;
  for (const Value* value : values) {
    types.push_back(value->getType());
  }
  Function* body = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                    GlobalValue::InternalLinkage, 0,
                                    symbolOf(description.name, "groups"), &module);
  builder.CreateCall(body, values);
  builder.CreateRetVoid();

  const AttributeList attributes = item.function->getAttributes();
  entry->addFnAttrs(AttrBuilder(module.getContext(), attributes.getFnAttrs()));
  body->addFnAttrs(AttrBuilder(module.getContext(), attributes.getFnAttrs()));
  body->addParamAttr(kBodyPrivateMemory, Attribute::NoAlias);
  for (unsigned index = kFirstArgument; index < item.function->arg_size(); ++index) {
    AttrBuilder facts(module.getContext(), attributes.getParamAttrs(index));
    body->addParamAttrs(kBodyFirstArgument + index - kFirstArgument, facts);
  }
  return body;
}

}  // namespace heddle::compiler
