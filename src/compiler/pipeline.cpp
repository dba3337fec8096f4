#include "compiler/pipeline.h"

#include "compiler/build_error.h"

namespace heddle::compiler {

void compileToNative(llvm::Module& /*program*/, const protocol::RequestT& /*request*/,
                     protocol::ExecutableT& /*executable*/) {
  throw BuildError("this build has no code generator");
}

}  // namespace heddle::compiler
