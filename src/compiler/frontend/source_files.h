// The files that a build from source can see.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include "protocol/messages_generated.h"

namespace llvm::vfs {
class FileSystem;
}

namespace heddle::compiler {

// The declarations that every program starts with. It is not on disk.
inline constexpr const char* kPreludePath = "/<heddle>/prelude.h";

// Holds the request's headers once more, for `#include <...>` to find them before any on disk.
inline constexpr const char* kHeadersFolder = "/<heddle>/headers";

// The application's working directory. If that has been deleted, one with no files on disk.
std::string workingDirectory(const protocol::RequestT& request);

// The prelude, then the request's headers as if they lay in its directory, then the disk. Every
// look at the disk adds a probe to the reply. Takes absolute paths only.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFiles(const protocol::RequestT& request,
                                                            protocol::ReplyT& reply);

}  // namespace heddle::compiler
