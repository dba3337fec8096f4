// Clang declares a built-in function only when lookup finds nothing of that name. So a program's
// own function, such as `exp` for complex numbers or a kernel `normalize`, would hide all the
// built-in ones.
#pragma once

namespace clang {
class Sema;
}

namespace heddle::compiler {

// From now on, built-ins are declared beside the program's functions when their name comes up.
// With `plainFunctionsHide`, that is not done for a C function that is not `overloadable`. Such a
// function always hides an extension's built-ins.
void keepBuiltinOverloadsVisible(clang::Sema& sema, bool plainFunctionsHide);

}  // namespace heddle::compiler
