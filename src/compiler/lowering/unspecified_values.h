// Where OpenCL gives an operation some value of the implementation's choice, LLVM gives it poison,
// and may then delete whatever follows from it: `clamp((int)1e30f, 0, 9)` would store nothing.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Makes each of these an ordinary value, before any optimizer sees `function`:
//
// - a float that is converted to an integer type which cannot hold it;
// - a shift by the width or more, and a vector's component past its last;
// - a variable of a number or vector type that was never set;
// - what the producer of the module has already folded to poison.
//
// fixArithmetic sees to integer division.
void defineUnspecifiedValues(llvm::Function& function);

}  // namespace heddle::compiler
