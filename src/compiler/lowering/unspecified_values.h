// Keeps poison out of valid programs. Where OpenCL gives an operation an unspecified value, LLVM
// gives it poison, and may then delete whatever depends on it: `clamp((int)1e30f, 0, 9)` would
// store nothing.
//
//   %n = fptosi float %x to i32   ->   %t = fptosi float %x to i32
//                                      %n = freeze i32 %t
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Gives each of the following an ordinary value. It must run before any optimizer sees `function`.
//
// - a float that is converted to an integer type which cannot hold it;
// - a shift by the width or more, and a vector's component past its last;
// - a variable of a number or vector type that was never set;
// - what the producer of the module has already folded to poison.
//
// Integer division is handled by pinDownArithmetic.
void defineUnspecifiedValues(llvm::Function& function);

}  // namespace heddle::compiler
