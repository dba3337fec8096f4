#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace heddle::compiler {

// Patches the constructs in a top-level declaration on which Clang's code generator would crash,
// or for which it would emit wrong IR. What is patched may be no constant expression any more, so
// the whole source must have been parsed.
void repairAst(clang::Decl& declaration);

}  // namespace heddle::compiler
