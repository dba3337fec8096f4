// Clang declares a built-in function only when lookup finds nothing of that name. So a program's
// own function, such as `exp` for complex numbers or a kernel `normalize`, would hide all the
// built-in ones.
#pragma once

namespace clang {
class Sema;
}

namespace heddle::compiler {

// Makes `sema` declare the built-in overloads beside the program's own functions whenever their
// name appears. With `plainFunctionsHide`, a C function that is not `overloadable` still hides the
// built-ins. Such a function always hides the built-ins of an extension.
void keepBuiltinOverloadsVisible(clang::Sema& sema, bool plainFunctionsHide);

}  // namespace heddle::compiler
