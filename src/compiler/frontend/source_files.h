// The files that a build from source can see.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include "protocol/messages_generated.h"

namespace llvm::vfs {
class FileSystem;
}

namespace heddle::compiler {

// The path of the declarations that every program starts with. The file is not on disk.
inline constexpr const char* kPreludePath = "/<heddle>/prelude.h";

// This folder holds the request's headers again, so that `#include <...>` finds them before any on
// disk.
inline constexpr const char* kHeadersFolder = "/<heddle>/headers";

// Returns the application's working directory, or a virtual one if that has been deleted.
std::string workingDirectory(const protocol::RequestT& request);

// Returns a file system that searches the prelude, then the request's headers as if they were in
// its directory, then the disk. Each lookup on disk adds a probe to the reply, with which the build
// cache detects changed files. It takes only absolute paths.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFiles(const protocol::RequestT& request,
                                                            protocol::ReplyT& reply);

}  // namespace heddle::compiler
