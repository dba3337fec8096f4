#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace heddle::compiler {

// Patches the constructs in a top-level declaration on which Clang's code generator would crash,
// or for which it would emit wrong IR.
void repairAst(clang::Decl& declaration);

}  // namespace heddle::compiler
