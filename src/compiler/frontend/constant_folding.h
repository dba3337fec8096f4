// Clang folds constants as it emits IR, and turns `(int)1e30f` or `100 / 0` into poison, together
// with the expression around it. OpenCL gives both an unspecified but ordinary value.
#pragma once

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace llvm {
class Module;
}

namespace heddle::compiler {

// If `statement` is an integer division that might trap, makes sure that it reaches the IR.
void hideDivisorFromFolding(clang::Stmt& statement, const clang::ASTContext& context);

// With -fno-strict-float-cast-overflow, Clang emits saturating conversions from float to integer.
// Those of constants stay saturating, as on a GPU. This turns the others into the plain conversion,
// which is one instruction.
void relaxFloatConversions(llvm::Module& module);

}  // namespace heddle::compiler
