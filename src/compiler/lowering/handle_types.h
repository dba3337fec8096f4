// Gives OpenCL's opaque types, `target("spirv.*")` in the IR, a representation of 8 bytes: images
// and pipes become global pointers, and samplers, events, queues and reserve ids become integers.
#pragma once

namespace llvm {
class Module;
class Type;
}  // namespace llvm

namespace heddle::compiler {

// Functions that take or return a handle are replaced, so pointers to them do not survive.
void lowerHandleTypes(llvm::Module& module);

// Returns `type` with each handle in it replaced by its representation.
llvm::Type* withoutHandles(llvm::Type* type);

}  // namespace heddle::compiler
