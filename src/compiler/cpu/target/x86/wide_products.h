// wide-products: x86 has no vector instruction for the high half of a 64-bit product, and LLVM
// would take the vectors apart for it. This makes it of four 32-bit products instead. Both factors
// must have zeros above bit 63, and the shift must discard the low half.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

unsigned splitWideProducts(llvm::Function& function);

}  // namespace heddle::compiler
