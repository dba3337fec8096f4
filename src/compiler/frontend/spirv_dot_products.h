// The translator leaves the instructions of SPV_KHR_integer_dot_product as calls to undefined
// functions, such as __spirv_SUDotAccSatKHR_Rint.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

void defineDotProducts(llvm::Module& module);

}  // namespace heddle::compiler
