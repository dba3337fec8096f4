// ternary-logic: fuses a tree of bitwise operations on up to three vectors into one AVX-512
// instruction. LLVM fuses only two operations at a time, and so needs three instructions for the
// majority function that most hashes use.
//
//   (a & b) ^ (a & c) ^ (b & c)   ->   vpternlog(a, b, c, 0xE8)
//
// The operations are bitwise and have no side effects, so evaluating them on all eight combinations
// of input bits gives an exact truth table.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

unsigned fuseBitwiseLogic(llvm::Function& function);

}  // namespace heddle::compiler
