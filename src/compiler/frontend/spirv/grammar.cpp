#include "compiler/frontend/spirv/grammar.h"

namespace heddle::compiler::spirv {
namespace {

struct Enumerant {
  std::string_view kind;
  std::string_view name;
  unsigned value;
};

constexpr Enumerant kEnumerants[] = {
#include "spirv_names.inc"

#define HEDDLE_NAME_OPCODE(name, opcode, ...) {"Op", std::string_view(#name).substr(2), opcode},
    HEDDLE_NEWER_OPCODES(HEDDLE_NAME_OPCODE)};

}  // namespace

std::optional<std::string_view> findName(std::string_view kind, unsigned value) {
  for (const Enumerant& enumerant : kEnumerants) {
    if (enumerant.value == value && enumerant.kind == kind) return enumerant.name;
  }
  return std::nullopt;
}

std::string nameOf(std::string_view kind, unsigned value) {
  return std::string(findName(kind, value).value_or(std::to_string(value)));
}

Form formOf(unsigned opcode) {
#define HEDDLE_FORM_OF_OPCODE(name, number, ...) \
  if (opcode == (number)) return {__VA_ARGS__};
  HEDDLE_NEWER_OPCODES(HEDDLE_FORM_OF_OPCODE)

  Form form;
  spv::HasResultAndType(static_cast<spv::Op>(opcode), &form.hasResult, &form.hasResultType);
  return form;
}

}  // namespace heddle::compiler::spirv
