#include "compiler/frontend/source_files.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include "protocol/limits.h"

namespace heddle::compiler {
namespace {

namespace vfs = llvm::vfs;

constexpr llvm::StringLiteral kPrelude =
#include "prelude.inc"
    ;

// Reads each file once and serves that copy, so a probe describes the very text that was compiled.
class ProbedDisk : public vfs::ProxyFileSystem {
 public:
  explicit ProbedDisk(protocol::ReplyT& reply)
      : ProxyFileSystem(vfs::getRealFileSystem()), reply_(reply) {}

  // Paths are absolute, and this process's own directory may have been deleted.
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return std::string("/");
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    const Entry& entry = probe(path.str());
    if (!entry.text) return entry.status;
    return vfs::Status::copyWithNewSize(*entry.status, entry.text->getBufferSize());
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const llvm::ErrorOr<vfs::Status> found = status(path);
    if (!found) return found.getError();
    if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
    return std::make_unique<Copy>(*found, *probe(path.str()).text);
  }

 private:
  struct Entry {
    llvm::ErrorOr<vfs::Status> status = std::error_code();
    std::unique_ptr<llvm::MemoryBuffer> text;
  };

  class Copy : public vfs::File {
   public:
    Copy(vfs::Status status, llvm::MemoryBufferRef text)
        : status_(std::move(status)), text_(text) {}

    llvm::ErrorOr<vfs::Status> status() override { return status_; }
    std::error_code close() override { return {}; }

    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/,
                                                                 int64_t /*size*/,
                                                                 bool /*terminated*/,
                                                                 bool /*isVolatile*/) override {
      return llvm::MemoryBuffer::getMemBuffer(text_);
    }

   private:
    vfs::Status status_;
    llvm::MemoryBufferRef text_;
  };

  Entry read(const std::string& path) {
    llvm::ErrorOr<vfs::Status> found = getUnderlyingFS().status(path);
    if (!found || found->isDirectory()) return {std::move(found)};

    // A device or a named pipe might never end.
    if (!found->isRegularFile()) return {std::make_error_code(std::errc::invalid_argument)};
    if (found->getSize() > protocol::kMaxInputSize) {
      return {std::make_error_code(std::errc::file_too_large)};
    }

    auto text = getUnderlyingFS().getBufferForFile(path, -1, true, /*IsVolatile=*/true);
    if (!text) return {text.getError()};
    return {std::move(found), std::move(*text)};
  }

  const Entry& probe(const std::string& path) {
    if (const auto known = entries_.find(path); known != entries_.end()) return known->second;
    const Entry& entry = entries_.try_emplace(path, read(path)).first->second;

    // A folder that exists matters only through the files in it.
    if (entry.status && !entry.text) return entry;

    auto& probe = *reply_.probes.emplace_back(std::make_unique<protocol::FileProbeT>());
    probe.path = path;
    probe.exists = entry.text != nullptr;
    if (probe.exists) probe.hash = llvm::xxh3_64bits(entry.text->getBuffer());
    return entry;
  }

  protocol::ReplyT& reply_;
  llvm::StringMap<Entry> entries_;
};

}  // namespace

std::string workingDirectory(const protocol::RequestT& request) {
  return request.directory.empty() ? "/<heddle>" : request.directory;
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> sourceFiles(const protocol::RequestT& request,
                                                      protocol::ReplyT& reply) {
  auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  memory->addFile(kPreludePath, 0, llvm::MemoryBuffer::getMemBuffer(kPrelude));

  // Of two headers with one name the first stays, as the specification asks.
  for (const auto& header : request.headers) {
    llvm::SmallString<256> path(header->name);
    llvm::sys::path::make_absolute(workingDirectory(request), path);
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(header->text));
    memory->addHardLink(llvm::Twine(kHeadersFolder) + "/" + header->name, path);
  }

  auto files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      llvm::makeIntrusiveRefCnt<ProbedDisk>(reply));
  files->pushOverlay(memory);
  return files;
}

}  // namespace heddle::compiler
