#pragma once

namespace clang {
class Decl;
}

namespace heddle::compiler {

// True is -1 in a vector of integers, and 1 in one of floats. Clang has 1 where it folds `&&` or
// `||` of vectors, an unsigned number where it folds `!` of an unsigned vector, and -1 where it
// widens a bool to floats. This mends them in a top-level declaration.
void repairVectorTruths(clang::Decl& declaration);

}  // namespace heddle::compiler
