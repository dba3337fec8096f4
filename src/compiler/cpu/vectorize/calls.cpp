#include "compiler/cpu/vectorize/calls.h"

#include "compiler/cpu/analysis/shape_rules.h"
#include "compiler/cpu/vectorize/packet_writer.h"
#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// A known stride becomes a likely one in the callee, which tests it at run time.
Shape shapeInVector(const PacketWriter& writer, const Value& argument, unsigned vectorIndex) {
  if (writer.shapes.isFlat(&argument)) return Shape::uniform();

  const unsigned lanes = writer.layout.lanes;
  Shape shape = algebraOf(*argument.getType(), writer.layout).likely(writer.shapes.of(&argument));
  if (!shape.offsets.empty())
    shape.offsets = ArrayRef(shape.offsets).slice(vectorIndex * lanes, lanes).vec();
  return algebraOf(*argument.getType(), {.lanes = lanes}).normalize(shape);
}

Signature signatureOf(const PacketWriter& writer, const CallInst& call, unsigned vectorIndex) {
  Signature signature{.lanes = writer.layout.lanes, .isMasked = !writer.mask.isFull};
  for (const Value* argument : call.args()) {
    signature.parameters.push_back(shapeInVector(writer, *argument, vectorIndex));
  }
  signature.parameters[kSlot] = Shape::slots(signature.lanes);
  return signature;
}

Signature generalized(Signature signature) {
  std::fill_n(&signature.parameters[kPosition], 3, Shape::varying());
  std::ranges::fill(drop_begin(signature.parameters, kFirstArgument), Shape::varying());
  signature.isMasked = true;
  return signature;
}

}  // namespace

VectorForms::Form VectorForms::formFor(Function& callee, Signature signature) {
  const auto find = [&]() -> const Form* {
    const std::vector<Form>& forms = forms_[&callee];
    const auto found = std::ranges::find(forms, signature, &Form::signature);
    return found == forms.end() ? nullptr : &*found;
  };
  if (!find() && forms_[&callee].size() >= kMaxVectorForms) signature = generalized(signature);
  if (const Form* known = find()) return *known;

  Function* function = vectorize_(callee, signature);
  return forms_[&callee].emplace_back(Form{std::move(signature), function});
}

void VectorForms::writeCall(PacketWriter& writer, CallInst& call) {
  IRBuilder<>& builder = writer.builder;
  Widened result;
  for (unsigned vectorIndex = 0; vectorIndex < writer.layout.interleaveFactor; ++vectorIndex) {
    const Form form = formFor(*call.getCalledFunction(), signatureOf(writer, call, vectorIndex));
    Values arguments;
    for (auto [argument, shape] : zip_equal(call.args(), form.signature.parameters)) {
      arguments.push_back(shape.isExact() ? writer.scalar(argument, vectorIndex)
                                          : writer.vector(argument, vectorIndex));
    }
    Value* mask = writer.mask.vectors[vectorIndex];
    if (form.signature.isMasked)
      arguments.push_back(builder.CreateSExt(mask, writer.wide(builder.getInt32Ty())));

    Type* type = form.function->getReturnType();
    const auto run = [&] {
      Value* value = builder.CreateCall(form.function, arguments);
      return type->isVoidTy() ? Values{} : Values{value};
    };
    const auto skip = [&] { return type->isVoidTy() ? Values{} : Values{PoisonValue::get(type)}; };
    const bool hasActiveLane = writer.mask.isFull || writer.layout.interleaveFactor == 1;
    append_range(result.vectors,
                 hasActiveLane ? run() : writer.choose(writer.any(mask), run, skip));
  }
  writer.define(&call, std::move(result));
}

}  // namespace heddle::compiler
