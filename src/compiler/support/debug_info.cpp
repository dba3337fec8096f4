#include "compiler/support/debug_info.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

// Macros can make a line of any length.
constexpr std::size_t kLongestText = 200;

// Lines are counted as the preprocessor counts them, which `#line` can change.
StringRef findLine(StringRef source, StringRef file, unsigned wanted) {
  source.consume_front("\xEF\xBB\xBF");
  StringRef found;
  bool isInFile = true;
  for (unsigned number = 1; !source.empty(); ++number) {
    const StringRef line = source.take_front(source.find_first_of("\r\n"));
    source = source.drop_front(line.size());
    if (!source.consume_front("\r\n")) source = source.substr(1);
    if (number == wanted && isInFile) found = line.trim();

    StringRef directive = line.ltrim();
    if (!directive.consume_front("#")) continue;
    directive = directive.ltrim();
    directive.consume_front("line");
    directive = directive.ltrim();
    unsigned next = 0;
    if (directive.consumeInteger(10, next)) continue;

    const StringRef name = directive.split('"').second.split('"').first;
    if (!name.empty()) isInFile = name.ends_with(file);
    number = next - 1;
  }
  return found;
}

}  // namespace

bool isDebuggable(const Function& function) {
  const DISubprogram* subprogram = function.getSubprogram();
  const DICompileUnit* unit = subprogram ? subprogram->getUnit() : nullptr;
  return unit && unit->getEmissionKind() == DICompileUnit::FullDebug;
}

void keepLines(Module& program) {
  for (Function& function : program) {
    if (function.isDeclaration()) function.setSubprogram(nullptr);
  }
}

protocol::PlaceT placeOf(const DILocation* location) {
  // Line 0 marks code that was merged from several lines. Fall back on the inlined call site.
  while (location != nullptr && location->getLine() == 0)
    location = location->getInlinedAt();

  protocol::PlaceT place;
  if (location == nullptr) return place;

  place.file = location->getFilename();
  place.line = location->getLine();
  const StringRef text = findLine(location->getSource().value_or(""), place.file, place.line);
  place.text = text.take_front(kLongestText);
  if (text.size() > kLongestText) place.text += "...";
  return place;
}

}  // namespace heddle::compiler
