#pragma once

namespace clang {
class CXXRecordDecl;
class Decl;
}  // namespace clang

namespace heddle::compiler {

// Patches the constructs in a top-level declaration on which Clang's code generator would crash,
// or for which it would emit wrong IR.
void repairAst(clang::Decl& declaration);

// Clang gives a friend function the address space of a method, and then refuses its definition.
void repairFriends(clang::CXXRecordDecl& record);

}  // namespace heddle::compiler
