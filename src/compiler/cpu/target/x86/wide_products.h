// wide-products: builds the high half of a 64-bit vector product from four 32-bit products. x86 has
// no vector instruction for it, so LLVM would scalarize it.
//
//   (zext128(x) * zext128(y)) >> 64   ->   hi(x) * hi(y) + the carries of the other three
//
// Both factors must be zero above bit 63, and the shift must discard the whole low half.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

unsigned splitWideProducts(llvm::Function& function);

}  // namespace heddle::compiler
