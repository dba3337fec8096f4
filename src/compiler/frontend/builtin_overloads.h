// Clang declares a built-in function only when lookup finds nothing of that name. So a program's
// own overload, such as `exp` for complex numbers, would hide all the built-in ones.
#pragma once

namespace clang {
class Sema;
}

namespace heddle::compiler {

// From now on, built-ins are declared beside the program's overloads when their name comes up.
void keepBuiltinOverloadsVisible(clang::Sema& sema);

}  // namespace heddle::compiler
