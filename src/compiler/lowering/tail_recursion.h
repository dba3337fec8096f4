// Tail recursion elimination. OpenCL forbids recursion, but other drivers accept what their
// optimizer turns into a loop, and programs have come to rely on that.
//
//   int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
//     ->   while (b != 0) { t = a % b; a = b; b = t; } return a;
//
// It also covers an integer sum or product around the call, and functions that call each other.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

class Optimizer;

// Changes only recursive functions. inlineCalls later rejects any recursion that remains.
void eliminateTailRecursion(llvm::Module& program, Optimizer& optimizer);

}  // namespace heddle::compiler
