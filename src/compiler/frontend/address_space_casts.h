// Clang leaves out some conversions between address spaces, and crashes on others. On a GPU the
// bits of a local pointer differ from those of a generic one.
#pragma once

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace heddle::compiler {

// Its children must have been repaired before.
void repairAddressSpaceCasts(clang::Stmt& statement, const clang::ASTContext& context);

}  // namespace heddle::compiler
